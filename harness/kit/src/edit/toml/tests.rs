use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;

fn file(text: &str) -> TomlFile {
    TomlFile::parse(Path::new("config.toml"), text.to_owned()).unwrap()
}

fn after_set(text: &str, keys: &[&str], value: Value) -> String {
    let mut file = file(text);
    file.set(keys, &value).unwrap();
    file.text().to_owned()
}

#[test]
fn adds_a_table_in_the_spelling_of_its_siblings() {
    for (before, after) in [
        ("", "[t.new]\nk = 1\n"),
        ("\u{feff}", "\u{feff}[t.new]\nk = 1\n"),
        ("# note", "# note\n\n[t.new]\nk = 1\n"),
        ("\u{feff}a = 1\r\n", "\u{feff}a = 1\r\n\r\n[t.new]\r\nk = 1\r\n"),
        ("[t]\n[u]\n", "[t]\n[u]\n\n[t.new]\nk = 1\n"),
        ("t.old.k = 0 # note\n[u]\n", "t.old.k = 0 # note\nt.new = { k = 1 }\n[u]\n"),
        ("t.old.k = 0", "t.old.k = 0\nt.new = { k = 1 }"),
        ("t = {}\n", "t = { new = { k = 1 } }\n"),
        ("t = { old.k = 0 }\n", "t = { old.k = 0, new = { k = 1 } }\n"),
        ("t = {\n  old = {}, # note\n}\n", "t = {\n  old = {}, new = { k = 1 }, # note\n}\n"),
        ("s = '''\n[t.new]\n'''\n", "s = '''\n[t.new]\n'''\n\n[t.new]\nk = 1\n"),
    ] {
        assert_eq!(after_set(before, &["t", "new"], json!({"k": 1})), after);
    }
}

#[test]
fn adds_a_key_to_a_table_that_exists() {
    for (before, after) in [
        ("[t.x] # note\n[u]\n", "[t.x] # note\nk = 1\n[u]\n"),
        ("[t]\n", "[t]\n\n[t.x]\nk = 1\n"),
        ("[t.x.sub]\n", "[t.x.sub]\n\n[t.x]\nk = 1\n"),
        ("[t]\nx.j = 0\ny.j = 0\n", "[t]\nx.j = 0\nx.k = 1\ny.j = 0\n"),
        ("t = { x.j = 0, y = 0 }", "t = { x.j = 0, x.k = 1, y = 0 }"),
        ("t.x = { j = { i = 0 } }", "t.x = { j = { i = 0 }, k = 1 }"),
    ] {
        assert_eq!(after_set(before, &["t", "x", "k"], json!(1)), after);
    }
    assert_eq!(after_set("\u{feff}[t]\n", &["k"], json!(1)), "\u{feff}k = 1\n[t]\n");
}

#[test]
fn replacing_a_table_touches_only_what_differs() {
    let before = "[t.x] # a\nsame = 'v' # b\nnew  = 0 # c\ngone = 0 # d\n\n[u]\n\n[t.x.env]\nA = '1'\n";
    assert_eq!(
        after_set(before, &["t", "x"], json!({"same": "v", "new": [1], "more": {"B": "\n"}})),
        "[t.x] # a\nsame = 'v' # b\nnew  = [1] # c\n# d\nmore = { B = \"\\n\" }\n\n[u]\n"
    );
}

#[test]
fn removes_a_table_in_any_spelling_and_keeps_comments() {
    for (before, after) in [
        ("a = 1\r\n\r\n[t.x]\r\nk = [\r\n1]\r\n", "a = 1\r\n"),
        ("\u{feff}t.x.k = 1\nt.y.k = 1\n t . 'x' . j = 2", "\u{feff}t.y.k = 1\n"),
        ("# a\n[t.x] # b\n# c\nk = 1\n[[t.x.l]]\nk = 1\n[t.y]\n", "# a\n# b\n# c\n[t.y]\n"),
        ("a = 1\n\nt.x = 1\nb = 1\n", "a = 1\n\nb = 1\n"),
        ("t = { x.k = 1, y = 2, x.j = 3 }", "t = { y = 2 }"),
        ("t = { # a, b\n x = { k = 1 } # c\n , }", "t = { # a, b\n  # c\n }"),
    ] {
        let mut file = file(before);
        file.remove(&["t", "x"]).unwrap();
        assert_eq!(file.text(), after);
    }
}

#[test]
fn errors_name_the_line_and_quote_no_value() {
    let parse = |text: &str| TomlFile::parse(Path::new("c.toml"), text.into()).unwrap_err().to_string();
    assert_eq!(parse("[a]\n\n[a]\n"), "c.toml:3: not valid TOML: duplicate key");
    let unquoted = parse("a = 1\nkey = hunter2\n");
    assert!(unquoted.starts_with("c.toml:2: ") && !unquoted.contains("hunter2"), "{unquoted}");

    let set = |text, value| file(text).set(&["t", "x"], &value).unwrap_err().to_string();
    assert_eq!(set("\n[[t]]\n", json!(1)), "config.toml:2: `t` must be a table");
    assert_eq!(set("", json!(null)), "config.toml: `t.x` cannot be given that value in TOML");
}

#[test]
fn a_splice_that_changes_anything_else_is_not_taken() {
    let mut file = file("a = 1\nb = 1\n");
    assert!(!file.adopt(Some("a = 2\nb = 2\n".into()), &[(vec!["a"], Some(&json!(2)))]));
    assert_eq!(file.text(), "a = 1\nb = 1\n");
}

fn any_file() -> impl Strategy<Value = String> {
    let siblings = prop::sample::select(vec![
        "",
        "t = {}\n",
        "t = { a = { k = 1 }, b.k = 2 } # c\n",
        "t = {\n a = { k = 1 }, # c\n}\n",
        "t.a.k = 1\nz = 1\n't'.b = { k = 2 }\n",
        "[t]\na.k = 1\n",
        "[ t . \"a\" ]\nk = 1\n[u]\n[t.b.env]\nk = 2\n",
    ]);
    let top = prop::sample::select(vec!["", "# é\n", "s = \"\"\"\n[t.a]\n\"\"\"\n", "n = nan\r\n"]);
    (top, siblings, any::<[bool; 3]>()).prop_map(|(top, siblings, [bom, crlf, cut])| {
        let text = [if bom { "\u{feff}" } else { "" }, top, siblings].concat();
        let text = if crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text };
        if cut { text.trim_end().to_owned() } else { text }
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_new_table_is_one_insertion_and_can_be_taken_out(text in any_file(), key in "(?s).{2,8}", value in "(?s).*") {
        let mut edited = file(&text);
        edited.set(&["t", &key], &json!({"k": value})).unwrap();
        prop_assert_eq!(edited.get(&["t", &key, "k"]), Some(&json!(value)));
        let kept = text.bytes().zip(edited.text().bytes()).take_while(|(old, new)| old == new).count();
        prop_assert!(edited.text().as_bytes().ends_with(&text.as_bytes()[kept..]));

        edited.remove(&["t", &key]).unwrap();
        prop_assert_eq!(edited.data, file(&text).data);
    }

    #[test]
    fn any_table_can_be_replaced(text in any_file(), key in "[ab]", new in "[jk]?") {
        let value = if new.is_empty() { json!({}) } else { json!({new: {"x": [true]}}) };
        let mut edited = file(&text);
        edited.set(&["t", &key], &value).unwrap();
        prop_assert_eq!(edited.get(&["t", &key]), Some(&value));
        prop_assert_eq!(edited.text().matches('#').count(), text.matches('#').count());
    }
}
