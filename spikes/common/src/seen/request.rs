//! The headers and shape of requests to the model's service.

use std::sync::Arc;

use pinspike_lab::{Inventory, ItemKind};
use pinspike_rig::model::Request;

use super::shape::Reading;

pub fn inventory(requests: &[Arc<Request>], reading: &Reading) -> Inventory {
    let mut inventory = reading.inventory("request", requests.iter().map(|request| &request.body));
    for (name, value) in requests.iter().flat_map(|request| &request.headers) {
        let name = name.as_str();
        // A gateway must know the values of these. Those of the others are ids, releases and credentials.
        if name.contains("beta") || name.ends_with("-encoding") || name == "content-type" {
            let owner = format!("request header {name}");
            inventory.add_with("request", ItemKind::Header, name, &owner);
            for word in String::from_utf8_lossy(value.as_bytes()).split(',') {
                inventory.add(&owner, ItemKind::SentValue, word);
            }
        } else {
            inventory.add("request", ItemKind::Header, name);
        }
    }
    inventory
}
