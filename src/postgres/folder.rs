//! The data folder: its layout, its locks and its password.
//!
//! ```text
//! lock            held by the owner
//! postgres.log
//! postgres/       closed to all but the account that runs Postgres, whose processes hold a lock on it
//!   password
//!   data/
//! ```

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};

use super::system::{self, Account};
use super::{CHECK_EVERY, PATIENCE};

const HOME: &str = "postgres";
const LOG: &str = "postgres.log";
pub const DATA: &str = "data";
pub const DRAFT: &str = "data.new";
pub const PASSWORD: &str = "password";

pub struct Folder {
    pub account: Account,
    /// `postgres/`, open and locked.
    pub handle: File,
    root: PathBuf,
    _lock: File,
}

pub fn pid_file(root: &Path) -> PathBuf {
    root.join(HOME).join(DATA).join("postmaster.pid")
}

impl Folder {
    /// Takes the folder for this process, waiting for the Postgres of a killed owner to finish stopping.
    pub fn claim(root: &Path) -> Result<Self> {
        let cannot_use = || format!("cannot use {} as the data folder", root.display());
        let lock = create(root).with_context(cannot_use)?;
        if !try_lock(&lock).with_context(cannot_use)? {
            bail!(
                "{} is in use by another `muster dev`: stop that one, or pass another --data-dir",
                root.display()
            );
        }
        let root = std::path::absolute(root)?;
        let home = root.join(HOME);
        let account = Account::take_over(&home).with_context(cannot_use)?;
        let handle = system::open_home(&home).with_context(cannot_use)?;
        let deadline = Instant::now() + PATIENCE;
        while !try_lock(&handle)? {
            ensure!(
                Instant::now() < deadline,
                "an earlier Postgres still runs in {}: stop it",
                home.display()
            );
            sleep(CHECK_EVERY);
        }
        Ok(Self { account, handle, root, _lock: lock })
    }

    /// The version of Postgres that made the cluster, if there is one yet.
    pub fn major_version(&self) -> Result<Option<u32>> {
        let data = self.path(DATA);
        if !data.exists() {
            return Ok(None);
        }
        let version =
            fs::read_to_string(data.join("PG_VERSION")).ok().and_then(|text| text.trim().parse().ok());
        version.map(Some).with_context(|| {
            format!("{} is not a Postgres cluster: move it away, or pass another --data-dir", data.display())
        })
    }

    /// Clears what an interrupted `initdb` left, and chooses the password.
    pub fn prepare_draft(&self) -> Result<()> {
        match fs::remove_dir_all(self.path(DRAFT)) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
            _ => {}
        }
        let path = self.path(PASSWORD);
        fs::write(&path, format!("{:032x}", rand::random::<u128>()))?;
        File::options().append(true).open(&path)?.sync_all()?;
        self.account.give(&path)
    }

    pub fn adopt_draft(&self) -> Result<()> {
        Ok(fs::rename(self.path(DRAFT), self.path(DATA))?)
    }

    pub fn password(&self) -> Result<String> {
        let path = self.path(PASSWORD);
        let text = fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(text.trim().to_owned())
    }

    pub fn pid_file(&self) -> PathBuf {
        pid_file(&self.root)
    }

    pub fn as_seen_by_postgres(&self, name: &str) -> PathBuf {
        self.account.route_to(&self.root.join(HOME)).join(name)
    }

    /// Starts the log afresh.
    pub fn log(&self) -> io::Result<File> {
        File::create(self.root.join(LOG))
    }

    /// The line of the log that best says what went wrong, and where to read the rest.
    pub fn complaint(&self) -> String {
        let path = self.root.join(LOG);
        let bytes = fs::read(&path).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let grave =
            text.lines().find(|line| ["FATAL", "PANIC", "error:"].iter().any(|word| line.contains(word)));
        let line = grave.or(text.lines().last()).unwrap_or("it gave no reason");
        format!("{} (see {})", line.trim(), path.display())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.join(HOME).join(name)
    }
}

/// Makes the folders that are missing, and opens the owner's lock. One that exists keeps its permissions.
fn create(root: &Path) -> io::Result<File> {
    if !root.exists() {
        root.parent().map_or(Ok(()), fs::create_dir_all)?;
        system::create_private(root)?;
        // The default folder is in the user's project, and holds secrets.
        fs::write(root.join(".gitignore"), "*\n")?;
    }
    system::create_private(&root.join(HOME))?;
    File::create(root.join("lock"))
}

fn try_lock(file: &File) -> io::Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}
