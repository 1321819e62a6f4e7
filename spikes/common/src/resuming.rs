//! Finding a session that is not the newest, or not where its folder's name suggests.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pinspike_contract::Operation;
use pinspike_lab::{Check, Headless, Lab, Observation, Part, Session, SessionStore, Spike, UnderTest, agree};
use pinspike_rig::model::Step;

/// Any session can be taken up again by its id.
pub struct Resumable {
    /// The options that make a headless turn go on with this session.
    pub options: fn(&Session) -> Option<Vec<String>>,
    /// A variable that names the folder in which transcripts are kept, if there is one.
    pub folder_variable: Option<&'static str>,
}

impl Part for Resumable {
    const NAME: &str = "way to resume a session";
}

pub(crate) fn spikes() -> Vec<Spike> {
    let check = |id, question| Check::guarantee(id, &[Operation::Locate], question);
    let resumed = check("rotation.resumed", "Does `locate` give an older session that was resumed last?")
        .why("A host that takes the newest file shows a chat that has stopped.");
    let named = check("rotation.folder-name", "Does `locate` find the session of a folder with any name?")
        .why("A CLI may name its own folder after the workspace, by rules that a plain name does not show.");
    [Spike::proof(resumed, resume), Spike::proof(named, odd_folder)]
        .map(|spike| spike.needs::<Resumable>().needs::<Headless>().needs::<SessionStore>())
        .into()
}

/// Plays a turn in `folder`, and returns its session once it is stored.
fn turn(
    lab: &Lab,
    folder: &Path,
    variable: Option<&str>,
    options: &[String],
    prompt: &str,
) -> Result<Session> {
    let mut cli = lab.command();
    cli.current_dir(folder).envs(variable.map(|name| (name, "chosen")));
    let options: Vec<_> = options.iter().map(String::as_str).collect();
    lab.headless_as(&mut cli, &options, prompt, vec![Step::say("Noted.")])?.stored()?.request()?;
    lab.session_with(prompt)
}

fn finds(provider: &UnderTest, folder: &Path, right: PathBuf) -> Result<()> {
    agree(folder.display(), &Some(right), &provider.locate(folder)?)
}

fn resume(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let here = lab.workspace();
    let older = turn(lab, here, None, &[], "the older session")?;
    let newer = turn(lab, here, None, &[], "the newer session")?;
    finds(provider, here, newer.path).context("before the resume")?;
    let options = (lab.part::<Resumable>()?.options)(&older).context("the session has no id")?;
    let resumed = turn(lab, here, None, &options, "back again")?;
    ensure!(resumed.path == older.path, "the resume started a new transcript");
    finds(provider, here, older.path).context("after the resume")?;
    Ok(Observation::holds().citing("located", "the newer session, and then the older one that was resumed"))
}

fn odd_folder(lab: &Lab, provider: &UnderTest) -> Result<Observation> {
    let short = "my_work (é日🙂) v1.0+x";
    let long = format!("{short}/{}", "long".repeat(50));
    let mut cases =
        vec![("spaces, signs and other scripts", short, None), ("over 200 characters", &long, None)];
    cases.extend(lab.part::<Resumable>()?.folder_variable.map(|name| (name, "named", Some(name))));
    for &(case, name, variable) in &cases {
        let folder = lab.repository(name)?;
        lab.trust(&folder)?;
        finds(provider, &folder, turn(lab, &folder, variable, &[], &format!("try {case}"))?.path)
            .context(case)?;
    }
    Ok(Observation::holds().citing("tried", Vec::from_iter(cases.iter().map(|(case, ..)| *case)).join("; ")))
}
