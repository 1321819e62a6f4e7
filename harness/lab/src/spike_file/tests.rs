use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::pattern::{JsonPattern, TextPattern};
use super::play::earliest;
use super::variables::{Bound, Variables};
use super::{MAX_BYTES, SpikeFile};

const SOUND: &str = "# Does it?\n# Hosts ask.\n# believed no: it never does\n\nlet NAME=a\ncontrol no with NAME=b\n\nrun cli $NAME\n\
    value yes if file a\nvalue no otherwise\n\n-- $NAME.txt --\necho $OTHER $$ $NAME\n\n-- model.toml --\n[[turn]]\nsteps = ['hold']\n";

fn parse(text: &str) -> Result<SpikeFile, String> {
    SpikeFile::parse(Path::new("spikes/a.b.spike"), text.to_owned()).map_err(|error| error.to_string())
}

#[test]
fn the_header_describes_the_check() {
    let check = parse(SOUND).unwrap().check;
    assert_eq!(
        [&*check.id, &check.question, &check.why, &check.belief.unwrap().text],
        ["a.b", "Does it?", "Hosts ask.", "it never does"]
    );
}

#[test]
fn only_a_step_or_a_section_changes_the_fingerprint() {
    let same = |text: String| parse(&text).unwrap().fingerprint() == parse(SOUND).unwrap().fingerprint();
    assert!(same(format!("\u{feff}{}", SOUND.replace('\n', "\r\n"))));
    assert!(same(SOUND.replace("Does it?", "Will it?").replace("run cli", "# Why.\n\n  run\tcli") + "\n\n"));
    assert!(same(SOUND.trim_end().to_owned()));
    for (from, to) in [
        ("cli", "other"),
        ("NAME=b", "NAME=c"),
        ("echo", "printf"),
        (".txt", ".md"),
        ("value yes", "value sure"),
    ] {
        assert!(!same(SOUND.replace(from, to)), "{from}");
    }
}

#[test]
fn a_mistake_names_its_line_and_what_would_be_right() {
    let cases = [
        ("run cli", ":1: start the file with its question"),
        ("#?\nopen cli\nsubmt hi", ":3: there is no step `submt`; there are: run, start"),
        ("#?\nopen cli\nwait turnend", "did you mean `turn-end`?"),
        ("#?\nopen cli\nsleep 1", ":3: there is no sleep"),
        ("#?\nopen cli\nkey escape", ":3: there is no key `escape`"),
        ("#?\nopen cli\nwait ready now", ":3: write it as `ready`"),
        ("#?\nopen cli\nwait ready", ":3: end the file with `value"),
        ("#?\nrun cli\nsend hi", ":3: this needs a command above it: `start COMMAND`"),
        ("#?\nrun cli 'open", ":2: a quote is not closed"),
        ("#?\nlet THREAD=1\nrun cli $thread", ":3: `$thread` is not set"),
        ("#?\nrun cli\nwait stdout ~(a", ":3: the regular expression is wrong: unclosed group"),
        ("#?\nrun cli\nwait json {id:1}", ":3: the pattern is not JSON"),
        ("#?\nrun cli\nwait exit soon", ":3: write it as `exit N`"),
        ("#?\nrun cli\nvalue a if exit 0\nrun cli", ":4: `value` lines end the steps"),
        (
            "#?\nrun cli\nvalue a if exit 0\nvalue b otherwise",
            ":4: `otherwise` says that something did not happen",
        ),
        ("#?\nrun cli\nvalue a if exit $code\nvalue $code if exit 1", ":4: `$code` is not set"),
        ("#?\ncontrol a with B=1\nrun cli", ":2: there is no `let B=…`"),
        (
            "#?\nlet K=y\ncontrol a with K=nope\nopen cli\nkey $K\nvalue a if ready",
            ":5: with K=nope, there is no key",
        ),
        ("#?\nrun cli\n-- model.toml --\n[[turn]]\nsteps = [{ shel = '' }]", ":5: unknown variant `shel`"),
        ("#?\nrun cli\n-- a --\n-- ./a --", ":4: an earlier section has this name"),
        ("#?\nrun cli\n--a--", ":3: start a section with `-- NAME --`"),
    ];
    for (text, expected) in cases {
        let mistake = parse(text).unwrap_err();
        assert!(
            mistake.starts_with("spikes/a.b.spike:") && mistake.contains(expected),
            "{text:?}: {mistake}"
        );
    }
}

#[test]
fn a_section_cannot_lead_out_of_the_room() {
    for name in ["../a", "a/../../b", "/etc/a", "~/../a", "~//etc/a", "$PROJECT/a", "$UP/a", "a/", "."] {
        let mistake = parse(&format!("#?\nlet UP=..\nrun cli\n-- {name} --")).unwrap_err();
        assert!(
            mistake.contains(":4: ") && mistake.contains("is not a file in the room"),
            "{name}: {mistake}"
        );
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    assert!(
        parse(&format!("#?\nrun {}", "a".repeat(MAX_BYTES))).unwrap_err().ends_with("it is over 256 KiB")
    );
    assert!(
        parse(&format!("#?\n{}", "run cli\n".repeat(501)))
            .unwrap_err()
            .contains(":502: a file may have 500 steps")
    );
    assert!(
        parse(&format!("#?\nlet A=aaaa\n{}run cli", "let A=$A$A\n".repeat(60)))
            .unwrap_err()
            .contains("filled in, it is over")
    );
}

#[test]
fn a_pattern_asks_for_at_least_its_keys_and_elements() {
    let mut variables = Variables::default();
    variables.0.insert("N".into(), Bound::Written("2".into()));
    let line = json!({"id": 2, "items": [{"type": "a", "n": 1}, {"type": "b", "n": 0}], "text": "it is gone", "more": null});
    let find = |pattern: &str| {
        let mut captures = Vec::new();
        JsonPattern::parse(pattern, &variables)
            .unwrap()
            .find(&line, &mut captures)
            .map(|_| Value::from_iter(captures))
    };
    assert_eq!(
        find(r#"{"id":$N,"items":[{"n":"$n","type":"b"}],"text":"~is (?<what>\\w+)"}"#),
        Some(json!({"n": 0, "what": "gone"}))
    );
    assert_eq!(find(r#"{"id":"$N","more":null}"#), Some(json!({})));
    for other in
        [r#"{"id":3}"#, r#"{"id":"2"}"#, r#"{"less":null}"#, r#"{"text":{}}"#, r#"{"items":[{"type":"c"}]}"#]
    {
        assert_eq!(find(other), None, "{other}");
    }
}

#[test]
fn each_lists_every_line_and_element_in_order() {
    let pattern = JsonPattern::parse(r#"{"items":[{"type":"$types"}]}"#, &Variables::default()).unwrap();
    let line =
        |types: &[&str]| json!({"items": Vec::from_iter(types.iter().map(|name| json!({"type": name})))});
    let mut captures = Vec::new();
    assert_eq!((pattern.list([line(&[])].into_iter(), &mut captures), captures.len()), (0, 0));
    let lines = [line(&["a", "b"]), json!({"type": "c"}), line(&["b", "a"])];
    assert_eq!(pattern.list(lines.into_iter(), &mut captures), 2);
    assert_eq!(Value::from_iter(captures), json!({"types": "a, b, a"}));
}

#[test]
fn output_that_comes_during_a_look_never_gives_a_later_value() {
    // Both conditions come to hold just after the first question.
    let mut questions = 0;
    let found = earliest(2, |_| {
        questions += 1;
        Ok((questions > 1).then_some(()))
    });
    assert_eq!(found.unwrap(), Some((0, ())));
}

#[test]
fn a_captured_number_stays_one_and_an_empty_let_is_no_argument() {
    let mut variables = Variables::default();
    variables.capture("id", 0);
    variables.0.insert("FLAG".into(), Bound::Written(String::new()));
    assert_eq!(
        variables.json(r#"{"a":"$id","b":$id,"c":"n${id}x","d":"$$id"}"#, false).unwrap(),
        r#"{"a":0,"b":0,"c":"n0x","d":"$id"}"#
    );
    assert_eq!(variables.words("cli $FLAG '' '$$ $1 $$HOME'").unwrap(), ["cli", "", "$$ $1 $HOME"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_captured_value_stays_whole_whatever_it_holds(text in r#"([ a"'\\$~{}\n.*é]|\$x|\$y){0,12}"#) {
        let mut variables = Variables::default();
        variables.capture("x", text.as_str());
        variables.0.insert("y".into(), variables.bind("<$x").unwrap());
        let (text, longer) = (text.as_str(), format!("<{text}"));

        prop_assert_eq!(variables.words("cli $x \"$y\"").unwrap(), ["cli", text, &longer]);
        let sent: Value = serde_json::from_str(&variables.json(r#"["$x",$x,"<$x",$y]"#, false).unwrap()).unwrap();
        prop_assert_eq!(&sent, &json!([text, text, longer, longer]));
        for pattern in [r#"{"a":"$x"}"#, r#"{"a":$x}"#, r#"{"a":"~\\A$x\\z"}"#] {
            let pattern = JsonPattern::parse(pattern, &variables).unwrap();
            let matches = |text: &str| pattern.find(&json!({"a": text}), &mut Vec::new()).is_some();
            prop_assert!(matches(text) && !matches(&longer));
        }
        let found = TextPattern::parse("$x", &variables).unwrap().find(text.as_bytes(), &mut Vec::new());
        prop_assert_eq!(found, Ok(Some(0..text.len())));
    }

    #[test]
    fn any_text_is_read_or_refused_at_one_of_its_lines(
        lines in prop::collection::vec(
            r#"(run|start|open|send|key|let|wait|value|control|--|#) ([a$"{}~=(\\é ]|json |screen | if | with | otherwise| --){0,6}"#,
            1..6,
        ),
    ) {
        if let Err(mistake) = parse(&format!("# ?\n{}", lines.join("\n"))) {
            let line: usize = mistake.split(':').nth(1).unwrap().parse().unwrap();
            prop_assert!((1..=lines.len() + 1).contains(&line), "{}", mistake);
        }
    }
}
