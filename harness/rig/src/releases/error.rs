//! Why a release could not be had.

#[derive(Debug, thiserror::Error)]
pub enum FetchError {
    #[error("{0} is not published")]
    NotPublished(String),
    #[error("releases are fetched with npm, which is not on PATH; install Node.js, or pass --bin")]
    NoNpm,
    #[error("npm could not get {spec}: {cause}; check the network and npm's settings, then run again")]
    Npm { spec: String, cause: String },
    #[error(
        "{0} is newer than npm's `min-release-age` or `before` setting allows; \
         name an older release, or relax that setting"
    )]
    TooNew(String),
    #[error(
        "the download of {spec} has the digest {found}, not {expected}, and was discarded; \
         check npm's registry and the digest on record"
    )]
    Digest { spec: String, expected: String, found: String },
    #[error("{0} holds no executable where one is expected; unpack it yourself and pass --bin")]
    NoExecutable(String),
    #[error("cannot use the cache at {path}: {cause}; make room there, or set PINSPIKE_CACHE")]
    Cache { path: String, cause: std::io::Error },
    #[error("the copy in the cache at {path} is damaged, and could not be replaced: {cause}")]
    Damaged { path: String, cause: Box<FetchError> },
}
