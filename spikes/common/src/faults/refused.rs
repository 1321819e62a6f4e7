//! A service that refuses the connection.

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Context, Result};
use pinspike_lab::{Check, Lab, Observation, Spike};
use socket2::{Domain, Socket, Type};

use super::words::{id, in_order, retry_notice};
use crate::interface::{Event, Interface, Interfaces};

pub fn spike(interface: &'static Interface) -> Spike {
    let question = format!("With its retries off, does {} give up on a refused connection?", interface.title);
    let check = Check::fact(&id(interface, "refused"), &question)
        .why("If not, a test whose mock has died waits until something else stops it.");
    Spike::fact(check, move |lab| measure(lab, interface))
}

fn measure(lab: &Lab, interface: &Interface) -> Result<Observation> {
    lab.own_setup()?;
    // A port that is bound and not listening refuses all, and no other program can take it.
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None)?;
    socket.bind(&SocketAddr::from((Ipv4Addr::LOCALHOST, 0)).into())?;
    let url = format!("http://{}", socket.local_addr()?.as_socket().context("the socket has no port")?);

    let part = lab.part::<Interfaces>()?;
    let mut connection = interface.connect(lab, move |cli| {
        (part.turn_off_retries)(cli);
        (part.use_service)(cli, &url);
    })?;
    connection.submit("anyone there")?;
    let events = connection.events_until(lab, "a retry or the turn's end", |event| {
        matches!(event, Event::Retry(_) | Event::End(_))
    })?;
    Ok(Observation::seen(match retry_notice(&events) {
        Some(notice) => format!("retried, {notice}"),
        None => format!("gives up, {}", in_order(&events)),
    }))
}
