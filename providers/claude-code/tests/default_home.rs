//! A test that changes the environment, and so has a process to itself.

use std::{env, fs};

use pinspike_claude_code::ClaudeCode;
use pinspike_contract::{Installation, Provider, Seed};

#[test]
fn trust_goes_into_each_state_file_that_the_default_home_may_use() {
    let (beside, inside, first) = (".claude.json", ".claude/.claude.json", ".claude/.config.json");
    for (existing, trusting) in [
        (&[][..], &[beside, inside][..]),
        (&[beside], &[beside]),
        (&[beside, inside], &[beside, inside]),
        (&[beside, first], &[first]),
    ] {
        let (user, workspace) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        // SAFETY: this is the only test here, and it leaves no thread running.
        unsafe {
            env::set_var("HOME", user.path());
            env::remove_var("CLAUDE_CONFIG_DIR");
        }
        let cli = Installation::new(ClaudeCode.identity(), user.path().join(".claude"));
        fs::create_dir(cli.home()).unwrap();
        existing.iter().for_each(|name| fs::write(user.path().join(name), "{}").unwrap());

        ClaudeCode.seed(&cli, &Seed::new(workspace.path())).unwrap();
        let trusts = |name: &&str| {
            fs::read_to_string(user.path().join(name)).is_ok_and(|text| text.contains("hasTrust"))
        };
        assert_eq!(Vec::from_iter([beside, inside, first].into_iter().filter(trusts)), trusting);
    }
}
