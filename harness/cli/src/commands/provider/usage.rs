//! `usage`, and its table.

use std::time::SystemTime;

use clap::Args;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};
use pinspike_contract::{Result, Tokens, Usage};
use pinspike_kit::transcript::price;
use pinspike_runner::Exit;

use super::{Context, lines, offered};

#[derive(Debug, Args)]
pub struct Meter {
    /// Only transcripts modified since then: 2027-01-31, 2027-01-31T09:00:00Z, or an age such as 7d or 12h
    #[arg(long, value_name = "TIME", value_parser = moment)]
    since: Option<SystemTime>,
}

fn moment(text: &str) -> Result<SystemTime, String> {
    let local = || text.parse::<DateTime>().ok()?.to_zoned_datetime(TimeZone::system()).ok();
    let ago = || ZonedDateTime::now().checked_sub(text.parse::<Span>().ok()?.abs()).ok();
    let moment = text.parse::<Timestamp>().ok().or_else(|| Some(local().or_else(ago)?.timestamp()));
    moment
        .and_then(|moment| moment.try_into().ok())
        .ok_or_else(|| "give a date, a time, or an age such as 7d".to_owned())
}

impl Meter {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let home = context.home_to_read()?;
        let profile = context.profile_of(&home)?;
        let usage = offered(context.provider.meter(), "usage")?.usage(&home, self.since)?;
        context.answer(&profile.iter().fold(usage, price), table)
    }
}

fn table(usage: &Usage) -> String {
    let row = |name: &str, tokens: Tokens, cost: Option<f64>| {
        let count = |number| indicatif::HumanCount(number).to_string();
        let cost = cost.map_or("-".to_owned(), |cost| format!("${cost:.*}", if cost < 1.0 { 4 } else { 2 }));
        [
            name.to_owned(),
            count(tokens.responses),
            count(tokens.input),
            count(tokens.cached_input),
            count(tokens.output),
            cost,
        ]
    };
    let mut rows = vec![["model", "responses", "input", "of it cached", "output", "cost"].map(str::to_owned)];
    rows.extend(usage.models.iter().map(|model| row(&model.model, model.tokens, model.cost)));
    rows.push(row("total", usage.tokens, usage.cost));

    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let align = |(column, cell): (usize, &String)| {
        if column == 0 { format!("{cell:0$}", width(0)) } else { format!("{cell:>0$}", width(column)) }
    };
    let mut text = lines(rows.iter().map(|row| Vec::from_iter(row.iter().enumerate().map(align)).join("  ")));
    text += &format!("\n{} messages, {} tool calls\n", usage.messages, usage.tool_calls);
    if !usage.unknown_models.is_empty() {
        text +=
            &format!("The cost leaves out models that have no rate: {}\n", usage.unknown_models.join(", "));
    }
    text
}
