//! The script that starts the CLI under `exec`, for the command itself and for any SDK that it uses.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::Result;
use pinspike_lab::{Sdks, Stage};
use pinspike_rig::room::Room;

/// Replaces the room's plain shim. A test that gives the CLI an environment of its own leaves out the
/// room's variables, so the script puts back those that are missing.
pub fn install(room: &Room, stage: &dyn Stage, binary: &Path) -> Result<()> {
    let identity = stage.identity();
    let quoted = |path: &Path| shlex::try_quote(&path.to_string_lossy()).map(String::from);
    let mut script = format!("#!/bin/sh\nhome={}\n", quoted(&room.home())?);
    for (name, value) in std::env::vars_os() {
        let (name, value) = (name.to_string_lossy(), quoted(value.as_ref())?);
        // A test that names another HOME means the config home in it.
        let unless =
            if name == identity.home_variable { r#" || [ "${HOME-$home}" != "$home" ]"# } else { "" };
        writeln!(script, r#"[ "${{{name}+set}}" ]{unless} || export {name}={value}"#)?;
    }
    let before_launch = stage.parts().get::<Sdks>().map_or("", |sdks| sdks.before_launch);
    writeln!(script, "{before_launch}\nexec {} \"$@\"", quoted(binary)?)?;
    Ok(fs::write(room.bin().join(identity.command), script)?)
}
