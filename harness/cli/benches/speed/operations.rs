//! The other provider operations, on a usual input and on one ten times the size.
//!
//! Those that run the CLI get a script that answers at once, so that the time is pinspike's own.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use pinspike_contract::{Installation, Intent, Seed, Spawn, TurnState};
use pinspike_kit::profiles::Profiles;

use crate::subject::Subject;
use crate::timing::{interleaved, print_row, shown, time, time_command};

/// An operation's name, its usual input, and its times through the CLI and the library.
type Timed = (&'static str, &'static str, [f64; 2]);

pub fn run(subject: &Subject) {
    for ((name, input, usual), (.., large)) in at_scale(subject, 1).into_iter().zip(at_scale(subject, 10)) {
        let large = if input.is_empty() { Default::default() } else { large.map(shown) };
        print_row(&[
            &subject.row.id(),
            &format!("`{name}`"),
            &input,
            &shown(usual[0]),
            &shown(usual[1]),
            &large[0],
            &large[1],
        ]);
    }
}

fn at_scale(subject: &Subject, scale: usize) -> Vec<Timed> {
    let provider = subject.row.provider;
    let (home, program) = (subject.path(&format!("home-{scale}")), subject.path("cli"));
    let version = subject.row.stage.version_line(subject.newest_pin());
    fs::write(&program, format!("#!/bin/sh\n[ \"$1\" != --version ] || echo '{version}'\n")).unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    let cli = || Installation::new(provider.identity(), &home).with_program(program.to_str().unwrap());

    let text = "A line of a message, of about fifty characters.  \n".repeat(40 * scale);
    let payload = subject.settings.hook_payload.replace("CONTENT", &"x".repeat(10_000 * scale));
    fs::write(subject.path("stdin"), &payload).unwrap();
    let profiles = write_profile(subject, scale);
    let profile = profiles.named("bench").unwrap();
    let workspace = |number: usize| {
        let folder = subject.path(&format!("work-{scale}-{number}"));
        fs::create_dir_all(&folder).unwrap();
        folder
    };
    (0..50 * scale).for_each(|number| drop(provider.seed(&cli(), &Seed::new(workspace(number))).unwrap()));

    let mut timed = Vec::new();
    let mut measure =
        |input, arguments: &mut dyn FnMut() -> Vec<String>, name: &'static str, library: &mut dyn FnMut()| {
            if !provider.describe().operations.iter().any(|offered| offered.to_string() == name)
                && name != "describe"
            {
                return;
            }
            let mut by_command = || {
                let mut command = subject.operation(&[
                    name,
                    "--home",
                    home.to_str().unwrap(),
                    "--bin",
                    program.to_str().unwrap(),
                ]);
                time_command(command.args(arguments()).stdin(File::open(subject.path("stdin")).unwrap()))
            };
            timed.push((name, input, interleaved(11, [&mut by_command, &mut || time(&mut *library)])));
        };
    let words = |words: &[&str]| Vec::from_iter(words.iter().map(|word| (*word).to_owned()));
    let spawn = Spawn { prompt: Some(text.clone()), ..Spawn::default() };
    let next = std::cell::Cell::new(50 * scale);
    let fresh_workspace = || workspace(next.replace(next.get() + 1));

    measure("", &mut Vec::new, "describe", &mut || drop(provider.describe()));
    measure("a 2 KB prompt", &mut || words(&[&text]), "argv", &mut || {
        drop(provider.argv(&cli(), &spawn).unwrap())
    });
    measure("a 2 KB prompt", &mut || words(&["--dry-run", &text]), "launch", &mut || {
        drop(provider.argv(&cli(), &spawn).unwrap())
    });
    measure("50 trusted folders", &mut || words(&[fresh_workspace().to_str().unwrap()]), "seed", &mut || {
        provider.seed(&cli(), &Seed::new(fresh_workspace())).unwrap();
    });
    measure("a 2 KB reply", &mut || words(&["reply", &text]), "recipe", &mut || {
        provider.recipe(&cli(), &Intent::Reply(text.clone()), TurnState::Idle).unwrap();
    });
    measure("", &mut Vec::new, "status", &mut || drop(provider.auth().unwrap().status(&cli()).unwrap()));
    measure("", &mut Vec::new, "logout", &mut || drop(provider.auth().unwrap().logout(&cli()).unwrap()));
    measure("", &mut Vec::new, "models", &mut || {
        drop(provider.catalog().unwrap().models(&cli(), Duration::from_secs(10)).unwrap())
    });
    measure("a 10 KB edit", &mut Vec::new, "hook", &mut || {
        drop(provider.hooks().unwrap().parse(payload.as_bytes()).unwrap())
    });
    let deployer = || provider.deployer().unwrap();
    let input = "5 hooks, 5 servers, 50 trusted folders";
    measure(input, &mut || words(&["--profile", "bench", "--dry-run"]), "deploy", &mut || {
        drop(deployer().deploy(&cli(), profile, true).unwrap())
    });
    if let Some(deployer) = provider.deployer() {
        deployer.deploy(&cli(), profile, false).unwrap();
    }
    measure(input, &mut || words(&["--profile", "bench"]), "doctor", &mut || {
        drop(deployer().doctor(&cli(), Some(profile)).unwrap())
    });
    timed
}

fn write_profile(subject: &Subject, scale: usize) -> Profiles {
    let mut text = format!("[profiles.bench]\nagent = \"{}\"\nconfig_dir = \"unused\"\n", subject.row.id());
    for number in 0..5 * scale {
        text += &format!("[[profiles.bench.hooks]]\nevent = \"PreToolUse\"\ncommand = \"guard {number}\"\n");
        text += &format!(
            "[profiles.bench.mcp_servers.server-{number}]\ncommand = \"serve\"\nargs = [\"{number}\"]\n"
        );
    }
    fs::write(subject.path("pinspike.toml"), text).unwrap();
    Profiles::load(&subject.path("pinspike.toml")).unwrap()
}
