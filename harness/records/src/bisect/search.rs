//! The search itself, over positions in a list.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Probe {
    /// As at the low end.
    Same,
    Differs,
    Unknown,
}

/// Narrows `low`, which is `Same`, and `high`, which `Differs`, until only unknown positions lie
/// between them. No position is probed twice.
pub fn narrow<E>(
    mut low: usize,
    mut high: usize,
    mut probe: impl FnMut(usize) -> Result<Probe, E>,
) -> Result<(usize, usize), E> {
    let mut open: Vec<_> = (low + 1..high).collect();
    while !open.is_empty() {
        let position = open.remove(open.len() / 2);
        match probe(position)? {
            Probe::Same => low = position,
            Probe::Differs => high = position,
            Probe::Unknown => {}
        }
        open.retain(|position| (low..high).contains(position));
    }
    Ok((low, high))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// The ends that the search gives, and the positions that it probed.
    fn search(inner: &[Probe]) -> ((usize, usize), Vec<usize>) {
        let mut probed = Vec::new();
        let ends = narrow(0, inner.len() + 1, |position| {
            probed.push(position);
            Ok::<_, ()>(inner[position - 1])
        });
        (ends.unwrap(), probed)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn finds_a_single_change_in_log_time(same in 0..100_usize, different in 0..100_usize) {
            let (ends, probed) = search(&[vec![Probe::Same; same], vec![Probe::Differs; different]].concat());
            prop_assert_eq!(ends, (same, same + 1));
            prop_assert!(probed.len() as f64 <= ((same + different + 1) as f64).log2().ceil());
        }

        #[test]
        fn ends_at_a_real_boundary_whatever_lies_between(
            inner in prop::collection::vec(prop::sample::select(vec![Probe::Same, Probe::Differs, Probe::Unknown]), 0..40),
        ) {
            let ((low, high), mut probed) = search(&inner);
            let all = [&[Probe::Same][..], &inner, &[Probe::Differs]].concat();
            prop_assert_eq!((all[low], all[high]), (Probe::Same, Probe::Differs));
            prop_assert!(all[low + 1..high].iter().all(|probe| *probe == Probe::Unknown));
            probed.sort_unstable();
            prop_assert!(probed.windows(2).all(|pair| pair[0] != pair[1]));
        }
    }
}
