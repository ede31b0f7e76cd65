//! The way to glassay: a spool in shared memory, and a socket for when that is full.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::ptr;
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::SystemTime;

use crate::loader;
use crate::protocol::wire::{self, Blob, Wire};
use crate::protocol::{Greeting, Message, SOCKET, SPOOL_BYTES, SPOOL_HEADER};

const PROT_READ_WRITE: c_int = 3;
const MAP_SHARED: c_int = 1;

unsafe extern "C" {
    fn mmap(
        at: *mut c_void,
        len: usize,
        access: c_int,
        flags: c_int,
        file: c_int,
        offset: i64,
    ) -> *mut u8;
    fn pthread_atfork(
        before: Option<extern "C" fn()>,
        in_parent: Option<extern "C" fn()>,
        in_child: Option<extern "C" fn()>,
    ) -> c_int;
}

/// A mapped file. glassay touches it only while [`Stream::hand_over`] waits, or after the end.
struct Spool {
    name: String,
    memory: *mut u8,
}

impl Spool {
    fn create() -> Option<Self> {
        let now = SystemTime::UNIX_EPOCH.elapsed().ok()?.as_nanos();
        let name = format!("{}-{now}.spool", std::process::id());
        let mut file = File::create_new(loader::own_file()?.with_file_name(&name)).ok()?;
        // Written out, since a full disk would otherwise be a SIGBUS in the program.
        file.write_all(&vec![0; SPOOL_BYTES]).ok()?;
        let (anywhere, file) = (ptr::null_mut(), file.as_raw_fd());
        // SAFETY: it makes a new mapping of a file that has this length.
        let memory = unsafe { mmap(anywhere, SPOOL_BYTES, PROT_READ_WRITE, MAP_SHARED, file, 0) };
        (memory as isize != -1).then_some(Self { name, memory })
    }

    /// Whether there was room.
    fn append(&mut self, bytes: &[u8]) -> bool {
        // SAFETY: the mapping is aligned to a page, and is never unmapped.
        let used = unsafe { AtomicUsize::from_ptr(self.memory.cast()) };
        let start = SPOOL_HEADER + used.load(Ordering::Acquire);
        let end = start + bytes.len();
        if end > SPOOL_BYTES {
            return false;
        }
        // SAFETY: the range lies within the mapping.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), self.memory.add(start), bytes.len()) };
        // Counted last, so that a crash cannot leave half a message.
        used.store(end - SPOOL_HEADER, Ordering::Release);
        true
    }
}

struct Stream {
    spool: Spool,
    socket: PathBuf,
    /// The message being sent. It is kept for its allocation.
    encoded: Vec<u8>,
}

// SAFETY: the spool's memory belongs to no thread.
unsafe impl Send for Stream {}

impl Stream {
    fn open() -> Option<Self> {
        let mut stream = Self {
            spool: Spool::create()?,
            socket: loader::own_file()?.with_file_name(SOCKET),
            encoded: Vec::new(),
        };
        stream.hand_over().ok()?;
        Some(stream)
    }

    fn encode(&mut self, message: &Message) {
        self.encoded.clear();
        message.put(&mut self.encoded);
    }

    /// Has glassay empty the spool, and take the encoded message after it.
    #[cold]
    fn hand_over(&mut self) -> io::Result<UnixStream> {
        let mut connection = loop {
            match UnixStream::connect(&self.socket) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                connected => break connected?,
            }
        };
        let greeting = Greeting {
            process: std::process::id(),
            spool: self.spool.name.clone(),
            message: Blob(std::mem::take(&mut self.encoded)),
        };
        wire::send(&mut connection, &greeting)?;
        let _emptied: bool = wire::receive(&mut connection)?;
        Ok(connection)
    }
}

enum State {
    Unopened,
    Open(Stream),
    /// glassay cannot be reached, so the program runs on alone.
    Closed,
}

/// Null until first used, and again in the child of a fork, which needs a stream and a lock of its
/// own. What it points to is never freed.
static STATE: AtomicPtr<Mutex<State>> = AtomicPtr::new(ptr::null_mut());
static FORKS: AtomicU32 = AtomicU32::new(0);

extern "C" fn after_fork() {
    STATE.store(ptr::null_mut(), Ordering::Release);
    FORKS.fetch_add(1, Ordering::Relaxed);
}

/// Changes when there is a new stream, to which nothing has been sent.
pub fn generation() -> u32 {
    FORKS.load(Ordering::Relaxed)
}

#[cold]
fn install_state() {
    static WATCH_FORKS: Once = Once::new();
    // SAFETY: the handler only stores to atomics, and the layer is never unloaded.
    WATCH_FORKS.call_once(|| unsafe {
        pthread_atfork(None, None, Some(after_fork));
    });
    let fresh = Box::into_raw(Box::new(Mutex::new(State::Unopened)));
    // Where two threads get here at once, the first one's state stands.
    let _ = STATE.compare_exchange(ptr::null_mut(), fresh, Ordering::AcqRel, Ordering::Acquire);
}

fn lock() -> MutexGuard<'static, State> {
    loop {
        // SAFETY: the pointer is null or from a box that is never freed.
        let Some(state) = (unsafe { STATE.load(Ordering::Acquire).as_ref() }) else {
            install_state();
            continue;
        };
        let mut state = state.lock().unwrap_or_else(PoisonError::into_inner);
        if matches!(*state, State::Unopened) {
            *state = Stream::open().map_or(State::Closed, State::Open);
        }
        return state;
    }
}

pub fn send(message: &Message) {
    let mut state = lock();
    if let State::Open(stream) = &mut *state {
        stream.encode(message);
        if !stream.spool.append(&stream.encoded) && stream.hand_over().is_err() {
            *state = State::Closed;
        }
    }
}

/// Delivers a message at once, and gives the connection on which glassay answers it.
pub fn deliver(message: &Message) -> Option<UnixStream> {
    let mut state = lock();
    let State::Open(stream) = &mut *state else {
        return None;
    };
    stream.encode(message);
    let connection = stream.hand_over().ok();
    if connection.is_none() {
        *state = State::Closed;
    }
    connection
}
