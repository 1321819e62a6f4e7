//! `provider`: each operation is a thin call into one provider.

mod context;
mod operations;
mod text;

use clap::Args;
use pinspike_contract::ErrorReport;
use pinspike_contract::protocol::{Place, Request};
use pinspike_runner::{Exit, Table};
use serde_json::json;

use self::context::Context;
use crate::output::{self, Format};

#[derive(Debug, Args)]
pub struct Call {
    /// The provider
    id: String,
    #[command(subcommand)]
    request: Request,
    #[command(flatten)]
    place: Place,
    /// How to print the result
    #[arg(long, global = true, value_enum, default_value_t)]
    format: Format,
}

impl Call {
    pub fn run(self, table: Table) -> pinspike_runner::Result<Exit> {
        let Self { id, request, place, format } = self;
        let outcome =
            operations::run(&Context { provider: table.find(&id)?.provider, place, format }, request);
        if let (Err(error), Format::Json) = (&outcome, format) {
            output::print_json(&json!({"error": ErrorReport::from(error)}))?;
        }
        Ok(outcome?)
    }
}
