//! All that pinspike must be told of the toy CLI, and one fact on it in Rust.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, bail};
use pinspike_contract::Identity;
use pinspike_lab::{
    Check, Headless, Lab, Observation, Parts, Session, SessionStore, Spike, Stage, Staging, Storage, TurnEnd,
};
use pinspike_rig::model::{Client, Messages, Step, Wire};
use pinspike_rig::releases::{Package, Platform};
use rusqlite::{Connection, OpenFlags};

pub struct Toy;

impl Stage for Toy {
    fn identity(&self) -> Identity {
        Identity {
            id: "toy",
            title: "Toy",
            command: "toy",
            home_variable: "TOY_HOME",
            default_home: ".toy",
            release: |output| output.trim().parse().ok(),
        }
    }

    fn package(&self, _: Platform) -> Package {
        Package {
            name: "toy".into(),
            version_suffix: String::new(),
            executable: |package| Some(package.join("toy.py")),
        }
    }

    fn client(&self) -> &'static dyn Client {
        &Toy
    }

    fn set_up_home(&self, home: &Path, staging: Staging) -> Result<()> {
        Ok(std::fs::write(home.join("server"), staging.model_url)?)
    }

    fn parts(&self) -> Parts {
        Parts::default().with(&Headless { arguments: &[] }).with(&STORE)
    }
}

impl Client for Toy {
    fn wire(&self) -> &'static dyn Wire {
        &Messages
    }
}

/// A session's path is the database's, and then its number.
static STORE: SessionStore = SessionStore {
    list: |home| {
        let database = home.join("toy.db");
        let numbers = query(&database, "select distinct cast(session as text) from messages", []);
        numbers.iter().map(|number| database.join(number)).collect::<Vec<PathBuf>>()
    },
    storage: Storage { read, write: |_, _, _| bail!("only a provider's checks write sessions") },
    turn_end: |record| {
        (record["role"] == "assistant").then(|| TurnEnd { interrupted: false, excerpt: record.to_string() })
    },
    redact: |_| (),
    respellings: |_| Vec::new(),
};

/// The offset counts rows.
fn read(session: &mut Session, offset: &mut u64) {
    let (database, number) = (session.path.parent().unwrap(), session.path.file_name().unwrap());
    let rows = query(
        database,
        "select body from messages where session = cast(? as integer) limit -1 offset ?",
        [number.to_str().unwrap(), &offset.to_string()],
    );
    *offset += rows.len() as u64;
    Rc::make_mut(&mut session.records)
        .extend(rows.iter().map(|body| body.parse::<serde_json::Value>().unwrap()));
}

/// Nothing, until the CLI has made its table.
fn query(database: &Path, sql: &str, parameters: impl rusqlite::Params) -> Vec<String> {
    let connection = Connection::open_with_flags(database, OpenFlags::SQLITE_OPEN_READ_ONLY);
    let rows =
        connection.and_then(|store| store.prepare(sql)?.query_map(parameters, |row| row.get(0))?.collect());
    rows.unwrap_or_default()
}

pub fn spikes() -> Vec<Spike> {
    let check = Check::fact("rollout.continue", "Where does `--continue` store its turn?")
        .why("A viewer follows one session.");
    pinspike_spikes_common::with_common([Spike::fact(check, continued)])
}

fn continued(lab: &Lab) -> Result<Observation> {
    lab.headless(&[], "first", vec![Step::say("One.")])?.stored()?;
    lab.headless(&["--continue"], "second", vec![Step::say("Two.")])?.stored()?;
    let lengths = Vec::from_iter(lab.sessions().iter().map(|session| session.records.len()));
    Ok(Observation::seen(match lengths[..] {
        [4] => "same-session",
        [2, 2] => "new-session",
        _ => bail!("the sessions have {lengths:?} records"),
    }))
}
