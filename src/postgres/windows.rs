//! Running Postgres on Windows: through `pg_ctl`, which sheds an administrator's rights, under a shell
//! that stops it when its owner dies.

use std::fs::{self, File};
use std::io;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;

use super::binaries::Binaries;
use super::folder::{self, Folder};

/// `sort` ends when its input closes. The first `stop` ends a server that a killed shell left running.
const WATCHDOG: &str = concat!(
    r#""%PG_CTL%" stop -m fast <nul >nul 2>&1 & "#,
    r#""%PG_CTL%" start -o "%SETTINGS%" <nul && (sort >nul & "%PG_CTL%" stop -m fast)"#
);

/// `ping` is the pause that works without a console.
const JANITOR: &str = concat!(
    r#"sort >nul & (for /l %n in (1,1,30) do if exist "%PID_FILE%" ping -n 2 127.0.0.1 >nul) & "#,
    r#"rmdir /s /q "%FOLDER%""#
);

/// With a hidden console of its own, Postgres does not hear Ctrl-C.
const CREATE_NO_WINDOW: u32 = 0x0800_0000;

/// Who runs Postgres: always the present user.
pub struct Account;

impl Account {
    pub fn take_over(_home: &Path) -> Result<Self> {
        Ok(Self)
    }

    pub fn give(&self, _path: &Path) -> Result<()> {
        Ok(())
    }

    pub fn command(&self, program: &Path) -> Command {
        Command::new(program)
    }

    pub fn route_to(&self, home: &Path) -> PathBuf {
        home.to_owned()
    }

    pub fn cache(&self) -> Option<PathBuf> {
        dirs::cache_dir()
    }
}

/// The folder inherits its parent's access list, which under a user's profile admits only that user.
pub fn create_private(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

/// A folder cannot be locked here, so a file in it stands in.
pub(super) fn open_home(home: &Path) -> io::Result<File> {
    File::create(home.join("lock"))
}

pub(super) fn initdb(binaries: &Binaries, folder: &Folder) -> Result<Command> {
    logged(Command::new(binaries.program("initdb")), folder)
}

pub(super) fn server(binaries: &Binaries, folder: &Folder, settings: &[String]) -> Result<Command> {
    let mut command = shell(WATCHDOG);
    command.env("PG_CTL", binaries.program("pg_ctl")).env("SETTINGS", settings.join(" "));
    command.env("PGDATA", folder.as_seen_by_postgres(folder::DATA));
    logged(command, folder)
}

pub(super) fn janitor(root: &Path, pid_file: &Path) -> Command {
    let mut command = shell(JANITOR);
    command.env("FOLDER", root).env("PID_FILE", pid_file).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

fn shell(script: &str) -> Command {
    let mut command = Command::new("cmd");
    command.raw_arg(format!(r#"/d /s /c "{script}""#)).creation_flags(CREATE_NO_WINDOW);
    command
}

fn logged(mut command: Command, folder: &Folder) -> Result<Command> {
    let log = folder.log()?;
    command.stdout(log.try_clone()?).stderr(log);
    Ok(command)
}
