use std::fs::Permissions;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};

use super::*;

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().mode() & 0o777
}

#[test]
fn writes_through_a_link_and_keeps_the_mode() {
    let folder = tempfile::tempdir().unwrap();
    let (real, link, new) =
        (folder.path().join("real"), folder.path().join("link"), folder.path().join("a/new"));
    fs::write(&real, "old").unwrap();
    fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink("real", &link).unwrap();

    let mut plan = Plan::default();
    plan.write(&link, "new", Access::Ordinary).unwrap();
    plan.write(&new, "secret", Access::Private).unwrap();
    assert_eq!(plan.apply().unwrap(), [link.clone(), new.clone()]);

    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&real).unwrap(), "new");
    assert_eq!((mode(&real), mode(&new)), (0o640, 0o600));
}

#[test]
fn a_secret_is_not_put_where_everyone_can_read_it() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::set_permissions(&file, Permissions::from_mode(0o644)).unwrap();
    let mut plan = Plan::default();
    plan.write(file.path(), "token", Access::Secret).unwrap();
    plan.apply().unwrap();
    assert_eq!(mode(file.path()), 0o600);
}

#[test]
fn a_file_in_another_encoding_is_refused_by_line() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, b"a = 1\n# caf\xe9\n").unwrap();
    assert!(read(file.path()).unwrap_err().to_string().ends_with(":2: not UTF-8; save the file as UTF-8"));
}

#[test]
fn one_read_only_file_stops_the_whole_plan() {
    let folder = tempfile::tempdir().unwrap();
    let locked = folder.path().join("locked");
    fs::write(&locked, "old").unwrap();
    fs::set_permissions(&locked, Permissions::from_mode(0o444)).unwrap();

    let mut plan = Plan::default();
    plan.write(folder.path().join("first"), "new", Access::Ordinary).unwrap();
    plan.write(&locked, "new", Access::Ordinary).unwrap();
    assert!(plan.apply().unwrap_err().to_string().contains("read-only"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_failure_midway_puts_back_what_was_there() {
    let folder = tempfile::tempdir().unwrap();
    let (kept, vanishing) = (folder.path().join("kept"), folder.path().join("vanishing"));
    fs::write(&kept, "old").unwrap();
    fs::write(&vanishing, "old").unwrap();

    let mut plan = Plan::default();
    plan.write(&kept, "new", Access::Ordinary).unwrap();
    plan.remove(&vanishing).unwrap();
    fs::remove_file(&vanishing).unwrap();
    assert!(plan.apply().is_err());
    assert_eq!(fs::read_to_string(&kept).unwrap(), "old");
}

#[test]
fn a_file_that_cannot_be_read_is_not_taken_for_a_missing_one() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(read(&folder.path().join("missing")).unwrap(), None);
    assert!(read(folder.path()).is_err());
}

#[test]
fn a_link_and_its_target_are_both_locked_until_the_drop() {
    let (home, dotfiles) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (link, target) = (home.path().join("config"), dotfiles.path().join("config"));
    fs::write(&target, "").unwrap();
    std::os::unix::fs::symlink(target, &link).unwrap();
    let open = || [&home, &dotfiles].map(|folder| fs::File::open(folder).unwrap());

    let locks = lock_files(&[link]).unwrap();
    assert_eq!(open().map(|folder| folder.try_lock().is_ok()), [false, false]);
    drop(locks);
    open().iter().for_each(|folder| folder.lock().unwrap());
}

fn append(plan: &mut Plan, path: &Path, text: &str) -> Result<()> {
    let old = plan.read(path)?.unwrap_or_default();
    plan.write(path, old + text, Access::Ordinary)
}

#[test]
fn a_save_between_the_read_and_the_write_is_kept_however_it_is_made() {
    let saves: [fn(&Path); 2] = [
        |path| fs::write(path, "new").unwrap(),
        |path| {
            fs::write(path.with_extension("tmp"), "new").unwrap();
            fs::rename(path.with_extension("tmp"), path).unwrap();
        },
    ];
    for (save, exists) in saves.into_iter().flat_map(|save| [(save, true), (save, false)]) {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut save) = (folder.path().join("file"), Some(save));
        if exists {
            fs::write(&path, "old").unwrap();
        }
        retrying(|| {
            let mut plan = Plan::default();
            plan.read(&path)?;
            save.take().inspect(|save| save(&path));
            append(&mut plan, &path, ", ours")?;
            plan.apply()
        })
        .unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "new, ours");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}

#[test]
fn a_hard_link_stays_one_file() {
    let folder = tempfile::tempdir().unwrap();
    let [one, other] = ["one", "other"].map(|name| folder.path().join(name));
    fs::write(&one, "a longer text").unwrap();
    fs::hard_link(&one, &other).unwrap();
    let mut plan = Plan::default();
    plan.write(&one, "a token", Access::Secret).unwrap();
    plan.apply().unwrap();
    assert_eq!((fs::read_to_string(&other).unwrap().as_str(), mode(&other)), ("a token", 0o600));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn a_write_in_place_that_was_torn_at_any_byte_is_finished_and_a_later_edit_is_not_undone() {
    for (old, new) in [("a=1 z=9", "a=1 bb=22 z=9"), ("a=1 bb=22 z=9", "a=1 z=9")] {
        let torn = (0..=new.len()).map(|at| ([&new[..at], old.get(at..).unwrap_or("")].concat(), new));
        for (found, expected) in torn.chain([("a=2".to_owned(), "a=2"), (String::new(), "")]) {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("file");
            let target = Target::new(&path);
            for (path, text) in [(&path, found.as_str()), (&target.staged, new), (&target.backup, old)] {
                fs::write(path, text).unwrap();
            }
            let mut plan = Plan::default();
            append(&mut plan, &path, "").unwrap();
            plan.apply().unwrap();
            assert_eq!(fs::read_to_string(&path).unwrap(), expected, "from {found:?}");
            assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        }
    }
}

#[test]
fn a_fifo_is_refused_at_once_and_stays() {
    let folder = tempfile::tempdir().unwrap();
    let fifo = folder.path().join("fifo");
    assert!(std::process::Command::new("mkfifo").arg(&fifo).status().unwrap().success());
    let error = append(&mut Plan::default(), &fifo, "text").unwrap_err();
    assert!(error.to_string().ends_with("it is not a regular file"), "{error}");
    assert!(fifo.metadata().unwrap().file_type().is_fifo());
}

#[test]
fn a_link_to_the_null_device_reads_as_empty_and_cannot_be_written() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("link");
    std::os::unix::fs::symlink("/dev/null", &link).unwrap();
    assert_eq!(read(&link).unwrap().as_deref(), Some(""));
    assert_eq!(Target::new(&link).check_writable().unwrap_err().to_string(), "it is not a regular file");
}
