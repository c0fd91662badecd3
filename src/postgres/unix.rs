//! Running Postgres on Unix: as whom, and under a shell that stops it when its owner dies.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, lchown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use nix::unistd::{Uid, User};

use super::binaries::Binaries;
use super::folder::{self, Folder};

/// Runs its arguments until they end or its input closes. Its output is the locked home folder, which it
/// moves to descriptor 3 for every Postgres process to inherit. SIGINT is Postgres's fast shutdown, and is
/// repeated because a server that is only just starting ignores it.
const WATCHDOG: &str = r#"
exec 3<&1 4<&0 1>&2 </dev/null
"$@" 4<&- &
child=$!
{ read -r _ <&4; while kill -INT $child; do sleep 1; done; } 3<&- >/dev/null 2>&1 &
watcher=$!
wait $child
status=$?
kill $watcher 2>/dev/null
exit $status
"#;

/// Once its input closes, waits for the pid file `$2` to go and removes the folder `$1`.
const JANITOR: &str = r#"
read -r _
tries=300
until { [ ! -e "$2" ] || [ $tries -le 1 ]; } && rm -rf "$1" || [ $tries -le 0 ]; do
  tries=$((tries - 1))
  sleep 0.1
done
"#;

const INHERITED_FILES: &str = "/proc/self/fd";

/// Who runs Postgres: the present user, unless that is root, whom Postgres refuses.
pub struct Account(Option<User>);

impl Account {
    /// Chooses the account for a folder, and makes the folder theirs.
    pub fn take_over(home: &Path) -> Result<Self> {
        if !Uid::effective().is_root() {
            return Ok(Self(None));
        }
        let owner = User::from_uid(fs::metadata(home)?.uid().into())?.filter(|user| !user.uid.is_root());
        if owner.is_some() {
            return Ok(Self(owner));
        }
        let user = ["postgres", "nobody"].into_iter().find_map(|name| User::from_name(name).ok().flatten());
        let user =
            user.context("Postgres refuses to run as root, and there is no user `postgres` or `nobody`")?;
        let account = Self(Some(user));
        account.give(home)?;
        Ok(account)
    }

    /// Hands over a file, or a folder with all that is in it.
    pub fn give(&self, path: &Path) -> Result<()> {
        let Some(user) = &self.0 else { return Ok(()) };
        if fs::symlink_metadata(path)?.is_dir() {
            fs::read_dir(path)?.try_for_each(|entry| self.give(&entry?.path()))?;
        }
        lchown(path, Some(user.uid.as_raw()), Some(user.gid.as_raw()))
            .with_context(|| format!("cannot give {} to the user {}", path.display(), user.name))
    }

    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        // Without a valid locale, Postgres on macOS refuses to start.
        command.current_dir("/").env("LC_ALL", "C");
        if let Some(user) = &self.0 {
            command.uid(user.uid.as_raw()).gid(user.gid.as_raw());
        }
        command
    }

    /// Root's folders are usually closed to the account. Linux lets it in through the descriptor that it
    /// inherits, so nothing above the home folder has to be opened up.
    pub fn route_to(&self, home: &Path) -> PathBuf {
        let inherited = Path::new(INHERITED_FILES);
        if self.0.is_some() && inherited.exists() { inherited.join("3") } else { home.to_owned() }
    }

    /// Where downloads are kept: somewhere that this account can run them from.
    pub fn cache(&self) -> Option<PathBuf> {
        if self.0.is_some() { Some("/var/cache".into()) } else { dirs::cache_dir() }
    }
}

pub fn create_private(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub(super) fn open_home(home: &Path) -> io::Result<File> {
    File::open(home)
}

pub(super) fn initdb(binaries: &Binaries, folder: &Folder) -> Result<Command> {
    watched(&binaries.program("initdb"), folder)
}

pub(super) fn server(binaries: &Binaries, folder: &Folder, settings: &[String]) -> Result<Command> {
    let mut command = watched(&binaries.program("postgres"), folder)?;
    command.arg("-D").arg(folder.as_seen_by_postgres(folder::DATA)).args(settings);
    Ok(command)
}

pub(super) fn janitor(root: &Path, pid_file: &Path) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", JANITOR, "muster-janitor"]).args([root, pid_file]);
    command.process_group(0).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

fn watched(program: &Path, folder: &Folder) -> Result<Command> {
    let mut command = folder.account.command(Path::new("/bin/sh"));
    command.args(["-c", WATCHDOG, "muster-watchdog"]).arg(program);
    // In a group of its own, Postgres does not hear Ctrl-C, and outlasts the requests in flight.
    command.process_group(0).stdout(folder.handle.try_clone()?).stderr(folder.log()?);
    Ok(command)
}
