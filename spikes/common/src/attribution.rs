//! Whether a CLI signs the commits that it makes.

use anyhow::Result;
use pinspike_contract::Operation;
use pinspike_lab::{Check, Lab, Observation, SessionStore, Spike, TerminalUi};
use pinspike_rig::model::Step;

use crate::rollout::Tools;

pub fn spikes() -> Vec<Spike> {
    let question = "Does a scripted commit get a trailer, or the model an instruction to add one?";
    let attribution = Check::fact("attribution.commit", question)
        .why("A host that commits in its user's name must know what to scrub.")
        .informs(Operation::Describe);
    vec![
        Spike::fact(attribution, scripted_commit)
            .needs::<TerminalUi>()
            .needs::<SessionStore>()
            .needs::<Tools>(),
    ]
}

fn scripted_commit(lab: &Lab) -> Result<Observation> {
    let commits =
        "git commit --allow-empty -m Plain && git commit --allow-empty -m Signed -m 'Signed-off-by: Script'";
    let request = lab.open_unconfined()?.turn("save the work", [Step::shell(commits)])?;
    let trailers = |commit| lab.git(lab.workspace(), &["log", "-1", "--format=%(trailers)", commit]);
    let instructed = request.body.to_string().to_lowercase().contains("co-authored-by");
    Ok(match trailers("HEAD~")?.trim() {
        "" if instructed => Observation::seen("instructed").citing("request", "mentions Co-authored-by"),
        "" => Observation::whether(false, "trailer", "none")
            .citing("request", "no mention of Co-authored-by")
            .control("a commit that the script signs", !trailers("HEAD")?.trim().is_empty()),
        trailer => Observation::seen("trailer").citing("git log", trailer),
    })
}
