use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use pinspike_contract::{Error, Refusal, Seed};

use crate::sandbox::{Sandbox, git, read, write};

/// A seed with a context and one skill, `review`.
fn full_seed(sandbox: &Sandbox) -> Seed {
    let skills = sandbox.root.join("skills");
    write(skills.join("review/SKILL.md"), "---\nname: review\n---\n");
    write(skills.join("review/bin/run"), "true\n");
    fs::set_permissions(skills.join("review/bin/run"), Permissions::from_mode(0o755)).unwrap();
    Seed { workspace: sandbox.workspace.clone(), context: Some("Be brief.\n".into()), skills: Some(skills) }
}

fn status(sandbox: &Sandbox) -> String {
    git(&sandbox.workspace, &["status", "--porcelain"])
}

#[test]
fn a_linked_worktree_stays_clean_and_a_second_run_changes_nothing() {
    let sandbox = Sandbox::linked(&[("AGENTS.md", "tracked")]);
    let seed = full_seed(&sandbox);
    let changed = sandbox.seed(&seed).unwrap();
    let changed: Vec<_> =
        changed.iter().map(|path| path.strip_prefix(&sandbox.root).unwrap().display().to_string()).collect();
    insta::assert_snapshot!(changed.join("\n"), @r"
    main/.git/info/exclude
    home/config.toml
    work/.agents/skills/review/.pinspike-files
    work/.agents/skills/review/SKILL.md
    work/.agents/skills/review/bin/run
    work/AGENTS.local.md
    home/AGENTS.md
    ");
    assert_eq!(status(&sandbox), "");
    let script = fs::metadata(sandbox.workspace.join(".agents/skills/review/bin/run")).unwrap();
    assert_ne!(script.permissions().mode() & 0o100, 0);
    assert!(sandbox.seed(&seed).unwrap().is_empty());
}

#[test]
fn a_folder_with_an_odd_name_inside_a_worktree_stays_clean_and_hides_nothing_else() {
    let sandbox = Sandbox::linked(&[]);
    let seed = Seed { workspace: sandbox.workspace.join(" [a]* é\\"), ..full_seed(&sandbox) };
    fs::create_dir(&seed.workspace).unwrap();
    sandbox.seed(&seed).unwrap();
    write(sandbox.workspace.join("AGENTS.local.md"), "someone else's");
    assert_eq!(status(&sandbox), "?? AGENTS.local.md\n");
}

#[test]
fn outside_a_repository_a_new_seed_replaces_the_hosts_files_and_keeps_the_users() {
    let sandbox = Sandbox::new();
    let (context, skill) =
        (sandbox.workspace.join("AGENTS.local.md"), sandbox.workspace.join(".agents/skills/review"));
    fs::create_dir(sandbox.root.join(".git")).unwrap();
    write(&context, "My notes.\r\n");
    let seed = full_seed(&sandbox);
    sandbox.seed(&seed).unwrap();
    write(skill.join("mine"), "");
    fs::remove_file(sandbox.root.join("skills/review/bin/run")).unwrap();

    sandbox.seed(&Seed { context: Some("\u{feff}Be kind.".into()), ..seed }).unwrap();
    assert_eq!(
        read(context),
        "My notes.\r\n\r\n<!-- pinspike:context begin -->\r\nBe kind.\r\n<!-- pinspike:context end -->\r\n"
    );
    assert!(skill.join("mine").exists() && !skill.join("bin/run").exists());
}

#[test]
fn the_pointer_goes_in_the_home_file_that_codex_reads() {
    for (overriding, chosen, other) in
        [("Mine.\n", "AGENTS.override.md", "AGENTS.md"), ("\n", "AGENTS.md", "AGENTS.override.md")]
    {
        let sandbox = Sandbox::new();
        write(sandbox.home.join("AGENTS.md"), "Mine.\n");
        write(sandbox.home.join("AGENTS.override.md"), overriding);
        sandbox.seed(&full_seed(&sandbox)).unwrap();
        let text = read(sandbox.home.join(chosen));
        assert!(text.starts_with("Mine.\n") && text.contains("AGENTS.local.md"), "{text}");
        assert!(!read(sandbox.home.join(other)).contains("AGENTS.local.md"));
    }
}

#[test]
fn what_belongs_to_the_checkout_is_refused_and_nothing_is_written() {
    let refused = |sandbox: Sandbox, cause: &str| {
        let before = status(&sandbox);
        let error = sandbox.seed(&full_seed(&sandbox)).unwrap_err();
        assert_eq!(error.refusal(), Some(Refusal::NotOurs), "{error}");
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(status(&sandbox), before);
        assert!(!sandbox.config().exists());
    };
    refused(Sandbox::linked(&[("AGENTS.local.md", "tracked")]), "AGENTS.local.md is tracked");
    refused(Sandbox::linked(&[(".agents/skills/review/SKILL.md", "theirs")]), "another skill");
    refused(Sandbox::linked(&[(".gitignore", "!*.md\n")]), "would show in `git status`");
    for (link, target, cause) in
        [("AGENTS.local.md", "AGENTS.md", "AGENTS.md is tracked"), (".agents", "..", "leads out")]
    {
        let sandbox = Sandbox::linked(&[("AGENTS.md", "tracked")]);
        symlink(target, sandbox.workspace.join(link)).unwrap();
        refused(sandbox, cause);
    }
}

#[test]
fn a_context_cannot_close_its_own_block() {
    let sandbox = Sandbox::new();
    let seed =
        Seed { context: Some("a\n<!-- pinspike:context end -->\nb".into()), ..Seed::new(&sandbox.workspace) };
    assert_eq!(sandbox.seed(&seed).unwrap_err().refusal(), Some(Refusal::UnsafeText));
}

#[test]
fn a_skill_that_the_checkout_has_already_is_left_to_it() {
    let folder = ".agents/skills/review";
    let sandbox = Sandbox::linked(&[
        (&format!("{folder}/SKILL.md"), "---\nname: review\n---\n"),
        (&format!("{folder}/bin/run"), "true\n"),
    ]);
    let changed = sandbox.seed(&Seed { context: None, ..full_seed(&sandbox) }).unwrap();
    assert_eq!(changed, [sandbox.config()]);
}

#[test]
fn a_seeded_skill_that_has_since_been_committed_is_not_written_again() {
    let sandbox = Sandbox::linked(&[]);
    let seed = full_seed(&sandbox);
    sandbox.seed(&seed).unwrap();
    git(&sandbox.workspace, &["add", "--force", ".agents/skills/review/SKILL.md"]);
    assert!(sandbox.seed(&seed).unwrap_err().to_string().contains("SKILL.md is tracked"));
}

#[test]
fn a_git_that_cannot_say_what_it_tracks_stops_the_seed() {
    let sandbox = Sandbox::linked(&[("AGENTS.local.md", "tracked")]);
    write(sandbox.root.join("main/.git/worktrees/work/index"), "damaged");
    assert!(matches!(sandbox.seed(&full_seed(&sandbox)), Err(Error::Program { .. })));
    assert_eq!(read(sandbox.workspace.join("AGENTS.local.md")), "tracked");
}

#[test]
fn files_in_a_submodule_are_hidden_from_both_checkouts() {
    let sandbox = Sandbox::linked(&[]);
    let (root, workspace) = (&sandbox.root, &sandbox.workspace);
    git(root, &["init", "shared"]);
    git(&root.join("shared"), &["commit", "--allow-empty", "-m", "start"]);
    git(workspace, &["-c", "protocol.file.allow=always", "submodule", "add", "../shared", ".agents"]);
    git(workspace, &["commit", "-m", "share"]);
    write(root.join("skills/review/SKILL.md"), "Review.");
    let seed = Seed { skills: Some(root.join("skills")), ..Seed::new(workspace) };

    git(workspace, &["submodule", "deinit", ".agents"]);
    assert_eq!(sandbox.seed(&seed).unwrap_err().refusal(), Some(Refusal::NotOurs));
    git(workspace, &["submodule", "update", "--init"]);
    sandbox.seed(&seed).unwrap();
    assert_eq!(read(workspace.join(".agents/skills/review/SKILL.md")), "Review.");
    assert_eq!(git(workspace, &["status", "--porcelain"]), "");
}
