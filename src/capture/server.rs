//! Runs the program, and hands what its layers send to the observer.
//!
//! One thread serves every process, a connection at a time, so the observer sees one order of
//! events. A layer waits only while its spool is copied: the program runs on as that is read.

use std::ffi::OsString;
use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::unix::fs::FileExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::thread;

use super::install::install;
use super::observer::Observer;
use super::paused::Paused;
use super::protocol::wire::{self, Wire};
use super::protocol::{Greeting, Message, SOCKET, SPOOL_BYTES, SPOOL_HEADER};
use super::supervise::Supervisor;
use crate::model::{Result, invalid};

pub fn run(
    command: &[OsString],
    supervisor: &Arc<Supervisor>,
    observer: &mut Observer,
) -> Result<ExitStatus> {
    let (name, arguments) = (command.split_first()).ok_or(invalid!("no program was given"))?;
    let installation = install()?;
    let folder = installation.folder.path();
    let socket = folder.join(SOCKET);
    let listener = UnixListener::bind(&socket).map_err(|error| {
        invalid!(
            "cannot listen at {}: {error}; set TMPDIR to another folder",
            socket.display()
        )
    })?;

    let mut program = Command::new(name);
    program.args(arguments).envs(installation.environment);
    let program = (supervisor.start(&mut program))
        .map_err(|error| invalid!("cannot start {}: {error}", name.display()))?;
    let waiter = thread::spawn({
        let supervisor = Arc::clone(supervisor);
        move || {
            let status = supervisor.wait(program);
            // This wakes the loop below.
            drop(UnixStream::connect(socket));
            status
        }
    });
    for connection in listener.incoming().flatten() {
        if supervisor.is_over() {
            break;
        }
        // A process may die at any point. What it had spooled is read at the end.
        let _ = serve(connection, folder, supervisor, observer);
    }
    drop(listener);
    read_remains(folder, observer);
    let status = waiter.join().expect("waiting does not panic");
    status.map_err(|error| invalid!("cannot wait for {}: {error}", name.display()))
}

fn serve(
    mut connection: UnixStream,
    folder: &Path,
    supervisor: &Supervisor,
    observer: &mut Observer,
) -> io::Result<()> {
    let greeting: Greeting = wire::receive(&mut connection)?;
    supervisor.follow(greeting.process as i32);
    let path = folder.join(&greeting.spool);
    let spool = OpenOptions::new().read(true).write(true).open(path)?;
    let mut bytes = spooled(&spool)?;
    spool.write_all_at(&[0; SPOOL_HEADER], 0)?;
    bytes.extend(greeting.message.0);
    let answered = wire::send(&mut connection, &true);
    observer.observe(&greeting.spool, messages(&bytes), Some(Paused(connection)));
    answered
}

fn spooled(spool: &File) -> io::Result<Vec<u8>> {
    let mut len = [0; SPOOL_HEADER];
    spool.read_exact_at(&mut len, 0)?;
    let mut bytes = vec![0; usize::from_le_bytes(len).min(SPOOL_BYTES - SPOOL_HEADER)];
    spool.read_exact_at(&mut bytes, SPOOL_HEADER as u64)?;
    Ok(bytes)
}

fn messages(mut bytes: &[u8]) -> impl Iterator<Item = Message> {
    std::iter::from_fn(move || Message::take(&mut bytes))
}

/// Reads what each process did after its spool was last emptied, however it ended.
fn read_remains(folder: &Path, observer: &mut Observer) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let mut spools: Vec<String> = names.filter(|name| name.ends_with(".spool")).collect();
    spools.sort();
    for name in spools {
        if let Ok(bytes) = File::open(folder.join(&name)).and_then(|spool| spooled(&spool)) {
            observer.observe(&name, messages(&bytes), None);
        }
    }
}
