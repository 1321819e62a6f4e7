//! Tidying an inventory whose items were linked before their contents were known.

use pinspike_lab::{Inventory, ItemKind};

/// Leaves out the links that lead to no item. A default's detail is its value, and stays.
pub fn without_loose_links(inventory: &Inventory) -> Inventory {
    let mut tidy = Inventory::default();
    for item in &inventory.0 {
        let stays = item.kind == ItemKind::Default || inventory.has_owner(&item.detail);
        tidy.add_with(&item.owner, item.kind, &item.name, if stays { &item.detail } else { "" });
    }
    tidy
}
