use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use pinspike_contract::{Error, Refusal, Seed};
use proptest::prelude::*;
use toml_edit::DocumentMut;

use crate::sandbox::{Sandbox, read, seeded, write};

/// Writes a config in which `HERE` stands for the workspace, and returns its text.
fn configure(sandbox: &Sandbox, template: &str) -> String {
    let text = template.replace("HERE", sandbox.workspace.to_str().unwrap());
    write(sandbox.config(), &text);
    text
}

fn trusts(config: &str, workspace: &Path) -> bool {
    let config: DocumentMut = config.parse().unwrap();
    config["projects"][workspace.to_str().unwrap()]["trust_level"].as_str() == Some("trusted")
}

fn is_one_insertion(before: &str, after: &str) -> bool {
    let kept = before.bytes().zip(after.bytes()).take_while(|(old, new)| old == new).count();
    after.as_bytes()[kept..].ends_with(&before.as_bytes()[kept..])
}

#[test]
fn a_new_config_is_private_and_holds_trust_alone() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.seed(&Seed::new(&sandbox.workspace)).unwrap(), [sandbox.config()]);
    assert_eq!(
        read(sandbox.config()),
        format!("[projects.{:?}]\ntrust_level = \"trusted\"\n", sandbox.workspace)
    );
    assert_eq!(fs::metadata(sandbox.config()).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(fs::read_dir(&sandbox.home).unwrap().count(), 1);
}

#[test]
fn trust_in_any_spelling_is_left_as_it_is() {
    for template in [
        "\u{feff}[projects.\"HERE\"]\r\ntrust_level = \"trusted\"",
        "[ projects . 'HERE' ] # mine\n'trust_level'='trusted'\n",
        "projects.\"HERE\".trust_level = \"trusted\"\n",
        "projects = {\n  \"HERE\" = { trust_level = \"trusted\" },\n}\n",
        "[projects]\n\"HERE\".trust_level = \"\"\"tru\\u0073ted\"\"\"\n",
    ] {
        let sandbox = Sandbox::new();
        let before = configure(&sandbox, template);
        assert!(sandbox.seed(&Seed::new(&sandbox.workspace)).unwrap().is_empty(), "{template}");
        assert_eq!(read(sandbox.config()), before);
    }
}

#[test]
fn withheld_trust_is_named_and_nothing_is_written() {
    for project in ["HERE", "HERE/", "HERE/../main"] {
        let sandbox = Sandbox::linked(&[]);
        let before = configure(&sandbox, &format!("[projects.'{project}']\ntrust_level = 'untrusted'\n"));
        let error = sandbox
            .seed(&Seed { context: Some("text".into()), ..Seed::new(&sandbox.workspace) })
            .unwrap_err();
        assert_eq!(error.refusal(), Some(Refusal::TrustWithheld));
        assert!(error.to_string().contains("config.toml:2: `projects."), "{error}");
        assert_eq!(read(sandbox.config()), before);
        assert!(!sandbox.workspace.join("AGENTS.local.md").exists());
    }
}

#[test]
fn trust_withheld_from_another_folder_is_no_obstacle() {
    let sandbox = Sandbox::linked(&[]);
    configure(&sandbox, "projects.'HERE/..'.trust_level = 'untrusted'\n");
    sandbox.seed(&Seed::new(&sandbox.workspace)).unwrap();
    assert!(trusts(&read(sandbox.config()), &sandbox.workspace));
}

#[test]
fn a_config_that_codex_would_reject_is_left_alone_with_its_line_named() {
    for (template, blamed) in [
        ("[projects.'HERE']\n[other]\n[projects.'HERE']\n", 3),
        ("projects = {}\n[projects.'HERE']\n", 2),
        ("projects.'HERE'.note = 1\n[projects.'HERE']\n", 2),
        ("a = 1\n\u{feff}b = 2\n", 2),
        ("a = 1\nprojects = ['HERE']\n", 2),
        ("[projects]\n\n'HERE' = 'trusted'\n", 3),
    ] {
        let sandbox = Sandbox::new();
        let before = configure(&sandbox, template);
        let error = sandbox.seed(&Seed::new(&sandbox.workspace)).unwrap_err();
        assert!(matches!(error, Error::Invalid { line: Some(line), .. } if line == blamed), "{error}");
        assert_eq!(read(sandbox.config()), before);
    }
}

#[test]
fn a_linked_config_stays_a_link_and_a_linked_workspace_is_trusted_by_its_real_path() {
    let sandbox = Sandbox::new();
    let (real, alias) = (sandbox.root.join("dotfiles/codex.toml"), sandbox.root.join("alias"));
    write(&real, "# mine\n");
    fs::create_dir(&sandbox.home).unwrap();
    symlink("../dotfiles/codex.toml", sandbox.config()).unwrap();
    symlink("work", &alias).unwrap();

    sandbox.seed(&Seed::new(alias)).unwrap();
    assert!(sandbox.config().is_symlink());
    assert!(trusts(&read(real), &sandbox.workspace));
}

#[test]
fn a_read_only_config_is_an_error_only_if_it_must_change() {
    let sandbox = Sandbox::new();
    let before = configure(&sandbox, "projects.'HERE'.trust_level = 'trusted'\n");
    fs::set_permissions(sandbox.config(), Permissions::from_mode(0o444)).unwrap();
    assert!(sandbox.seed(&Seed::new(&sandbox.workspace)).unwrap().is_empty());
    assert!(sandbox.seed(&Seed::new(&sandbox.root)).unwrap_err().to_string().contains("read-only"));
    assert_eq!(read(sandbox.config()), before);
}

#[test]
fn a_workspace_must_be_a_folder() {
    let sandbox = Sandbox::new();
    write(sandbox.root.join("file"), "");
    for name in ["missing", "file"] {
        assert!(sandbox.seed(&Seed::new(sandbox.root.join(name))).unwrap_err().to_string().contains(name));
    }
    assert!(!sandbox.home.exists());
}

#[test]
fn twenty_seedings_at_once_through_two_homes_lose_no_entry() {
    let (first, second) = (Sandbox::new(), Sandbox::new());
    write(first.config(), "");
    fs::create_dir(&second.home).unwrap();
    symlink(first.config(), second.config()).unwrap();
    let workspaces: Vec<_> = (0..20).map(|index| first.root.join(index.to_string())).collect();
    std::thread::scope(|scope| {
        for (workspace, sandbox) in workspaces.iter().zip([&first, &second].into_iter().cycle()) {
            fs::create_dir(workspace).unwrap();
            scope.spawn(move || sandbox.seed(&Seed::new(workspace)).unwrap());
        }
    });
    let config = read(first.config());
    assert!(workspaces.iter().all(|workspace| trusts(&config, workspace)));
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn any_workspace_is_added_to_any_config_and_no_byte_is_lost(
        name in "w[a.'\" \\\\#=\\]\n\t\x7fé日]{0,6}",
        top in prop::sample::select(vec!["", "# [projects.\"HERE\"]\n", "note = '''\n[projects]\n'''\n", "a = {\n b = 1,\n}\n"]),
        projects in prop::sample::select(vec![
            "",
            "projects = {}\n",
            "projects = { '/a' = { trust_level = 'untrusted' } } # mine\n",
            "projects.'/a'.trust_level = 'trusted'\n[tui]\n",
            "[projects]\n'/a' = { trust_level = 'trusted' }\n",
            "[projects.'/a']\ntrust_level = 'trusted'\n[[list]]\n",
        ]),
        [bom, crlf, cut] in any::<[bool; 3]>(),
    ) {
        let sandbox = Sandbox::new();
        let workspace = sandbox.workspace.join(name);
        fs::create_dir(&workspace).unwrap();
        let template = [if bom { "\u{feff}" } else { "" }, top, projects].concat().replace('\n', if crlf { "\r\n" } else { "\n" });
        let before = configure(&sandbox, if cut { template.trim_end() } else { &template });

        sandbox.seed(&Seed::new(&workspace)).unwrap();
        let after = read(sandbox.config());
        prop_assert!(trusts(&after, &workspace) && is_one_insertion(&before, &after), "{}", after);
        prop_assert!(!before.contains('\r') || after.matches('\n').count() == after.matches("\r\n").count());
        prop_assert!(sandbox.seed(&Seed::new(&workspace)).unwrap().is_empty());
    }
}
