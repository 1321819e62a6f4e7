//! A test that changes the environment, and so has a process to itself.

use std::{env, fs};

use pinspike_codex::Codex;
use pinspike_contract::{Deployer, Installation, Provider};

#[test]
fn approvals_go_by_the_path_that_codex_will_give_a_linked_default_home() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    let (link, real) = (root.join(".codex"), root.join("dotfiles"));
    fs::create_dir(&real).unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    let hooks = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}"#;
    fs::write(real.join("hooks.json"), hooks).unwrap();

    for (variable, named, spelled) in
        [("", &link, &link), ("", &real, &link), ("other", &link, &link), (".codex", &link, &real)]
    {
        // SAFETY: this is the only test here, and it starts no thread.
        unsafe {
            env::set_var("HOME", &root);
            env::set_var("CODEX_HOME", if variable.is_empty() { "".into() } else { root.join(variable) });
        }
        let cli = Installation::new(Codex.identity(), named).with_program("/nonexistent");
        let key = Codex.doctor(&cli, None).unwrap().hooks.remove(0).key;
        assert_eq!(key, format!("{}/hooks.json:stop:0:0", spelled.display()), "{variable:?}, {named:?}");
    }
}
