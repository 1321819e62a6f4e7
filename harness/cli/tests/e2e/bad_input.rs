//! A mistake gets a message that names the cause and the way out, exit status 2, and no changed record.

use crate::registry::Registry;
use crate::scratch::Scratch;

#[test]
fn mistakes_on_the_command_line() {
    let registry = Registry::with("ee-o");
    registry.run("record").exits(0);
    let before = registry.scratch.files("records");
    let mistakes = [
        ("record nosuch", "there is no provider `nosuch`; the providers are: codex"),
        ("record codex@9.9.9", "codex 9.9.9 does not exist; try 9.3.0"),
        ("record codex@9.2.0", "codex 9.2.0 has no linux-"),
        ("record codex@9.1", "`9.1` is not a release"),
        ("record codex@9.3.0..9.0.0", "reversed; write codex@9.0.0..9.3.0"),
        ("record codex@9.4.0..9.8.0", "has no release in 9.4.0..9.8.0"),
        ("record --only login.status-streem", "did you mean `login.status-stream`?"),
        ("record --only 'a['", "error parsing glob"),
        ("record --tier 1", "list in records/codex/pins.toml leaves out what was selected"),
        ("record --tier 3", "--tier"),
        ("record --jobs 0", "--jobs"),
        ("record --bin /bin/true", "needs a --records folder of its own"),
        ("record codex --bin /bin/true --records records", "not Codex"),
        ("check --bin nowhere", "--bin nowhere: No such file"),
        ("check codex --bin registry/versions", "Permission denied"),
        ("check --records nowhere", "--records nowhere: there is no such folder"),
        ("check --adapter nowhere", "--adapter: cannot run nowhere"),
        ("diff codex 9.0.0 9.0.0", "both ends are codex 9.0.0"),
        ("diff codex 9.0.0 9.9.9", "does not exist"),
        ("bisect codex login.status-stream 9.3.0 9.0.0", "is reversed"),
        ("bisect codex login.status-stream 9.0.0 9.0.0", "is empty"),
        ("bisect codex login.status-stream 9.0.0 9.1.0", "is `stderr` on both 9.0.0 and 9.1.0"),
        ("bisect codex 'login.*' 9.0.0 9.3.0", "is a pattern"),
        ("repin codex 9.3.0 --replace 9.1.0", "it is not a pin; the pins are 9.0.0"),
        ("report codex@9.3.0", "no such release of codex is on record"),
        ("init codex", "already has a record"),
        ("exec codex --pass-env HOME -- true", "--pass-env HOME"),
    ];
    for (arguments, message) in mistakes {
        registry.run(arguments).says(message).exits(2);
    }
    assert_eq!(registry.scratch.files("records"), before);
}

#[test]
fn a_binary_that_is_another_release_than_the_target() {
    let scratch = Scratch::new();
    scratch.script("old", "echo codex-cli 0.133.0");
    scratch.run("check codex@0.154.0 --bin old").exits(2).says("is codex 0.133.0, which is not the target");
}

#[test]
fn damaged_records() {
    let (pins, release) = ("records/codex/pins.toml", "records/codex/releases/9.0.0.json");
    let damage = [
        (pins, "[pins.", "[pins..", "pins.toml:4: "),
        (pins, "checks", "chekcs", "pins.toml:2: unknown field `chekcs`"),
        (pins, "status-stream", "status-steam", "did you mean `login.status-stream`?"),
        (pins, "format = 1", "format = 2", "reads format 1, not 2"),
        (pins, "\"9.0.0\"", "\"9.0\"", "pins.toml:4: "),
        (pins, "sha512-", "md5-", "pins.toml:5: a digest starts with `sha512-`"),
        (release, "\"checks\": {", "<<<<<<< HEAD", "9.0.0.json:6: "),
        (release, "\"9.0.0\"", "\"9.0.1\"", "it holds release 9.0.1, which is not its name"),
        (release, "\"format\": 1", "\"format\": 2", "reads format 1, not 2"),
    ];
    let registry = Registry::with("e");
    registry.run("record").exits(0);
    for (file, from, to, message) in damage {
        let sound = registry.scratch.read(file);
        registry.scratch.edit(file, from, to);
        let before = registry.scratch.files("records");
        for command in ["check", "record"] {
            registry.run(command).exits(2).says(message);
        }
        assert_eq!(registry.scratch.files("records"), before);
        registry.scratch.write(file, sound);
    }
}
