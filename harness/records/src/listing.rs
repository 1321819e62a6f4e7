//! What `list` says of one CLI.

use pinspike_lab::Kind;
use semver::Version;
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Listed {
    pub id: String,
    pub title: String,
    /// Where its record is.
    pub records: String,
    pub pins: Vec<Version>,
    /// The releases on record.
    pub releases: Vec<Version>,
    /// The stable releases with a package for this platform, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub published: Option<Vec<Version>>,
    pub checks: Vec<ListedCheck>,
}

#[derive(Debug, Serialize)]
pub struct ListedCheck {
    pub id: String,
    pub tier: u8,
    pub kind: Kind,
    pub question: String,
}
