//! Generated probe scripts, judged by probity and by real shells against a loopback server.
//!
//! `PROBITY_SEED` and `PROBITY_CASES` change the draw. `PROBITY_SHAPES=name` makes every script use
//! a shape from `testdata/shapes/name.txt`.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use serde_json::json;

use crate::support::{Scratch, check, program, project};

/// The share of scripts that must get the shells' verdict. A wrong one may only be a miss.
const REQUIRED_SHARE: f64 = 0.99;

/// Every script passes on a good reply, so a call that follows it must be reached.
const NEXT_URL: &str = "http://next/call";

struct Shape {
    file: String,
    kind: String,
    needs_bash: bool,
    text: String,
}

fn shapes() -> Vec<Shape> {
    let mut paths: Vec<_> = std::fs::read_dir(project("testdata/shapes"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    let mut shapes = Vec::new();
    for path in
        paths.iter().filter(|path| path.extension().is_some_and(|extension| extension == "txt"))
    {
        for entry in format!("\n{}", std::fs::read_to_string(path).unwrap()).split("\n--- ").skip(1)
        {
            let (header, text) = entry.split_once('\n').unwrap_or((entry, ""));
            shapes.push(Shape {
                file: path.file_stem().unwrap().to_str().unwrap().into(),
                kind: header.trim_end_matches(" bash").into(),
                needs_bash: header.ends_with(" bash"),
                text: text.trim_end().into(),
            });
        }
    }
    shapes
}

struct Probe {
    shell: &'static str,
    flags: &'static str,
    script: String,
}

/// `None` if the script has no shape from `required`.
fn draw(rng: &mut Rng, shapes: &[Shape], required: Option<&str>) -> Option<Probe> {
    let shell = if rng.bool() { "bash" } else { "sh" };
    let (depth, flags) =
        ([1, 1, 2, 2, 2, 3, 3, 4][rng.usize(..8)], if rng.f64() < 0.15 { "-ec" } else { "-c" });
    let mut has_required = required.is_none();
    let mut pick = |kind: &str, number: usize| {
        let fitting: Vec<_> = shapes
            .iter()
            .filter(|shape| shape.kind == kind && (shell == "bash" || !shape.needs_bash))
            .collect();
        let shape = fitting[rng.usize(..fitting.len())];
        has_required |= required == Some(&shape.file);
        shape.text.replace("@N", &number.to_string()).replace("@SH", shell)
    };
    let mut statement = pick("call", 0);
    for level in 1..=depth {
        let quoted = format!("'{}'", statement.replace('\'', r"'\''"));
        let nested = if statement.contains(['\n', '|', '&', ';']) {
            format!("{{\n{statement}\n}}")
        } else {
            statement
        };
        statement = pick("wrapper", level).replace("@S", &nested).replace("@Q", &quoted);
    }
    let script = format!("{}\n{statement}\n", pick("prelude", 9));
    has_required.then_some(Probe { shell, flags, script })
}

/// Answers `/STATUS/ANYTHING` with that status, and remembers the paths that were asked for.
struct Server {
    port: u16,
    seen: Arc<Mutex<HashSet<String>>>,
}

impl Server {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { port: listener.local_addr().unwrap().port(), seen: Arc::default() };
        let seen = server.seen.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                Self::answer(&stream, &seen);
            }
        });
        server
    }

    fn answer(mut stream: &TcpStream, seen: &Mutex<HashSet<String>>) -> Option<()> {
        let mut reader = BufReader::new(stream);
        let head: Vec<_> = reader
            .by_ref()
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        let length = head
            .iter()
            .find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
        reader.read_exact(&mut vec![0; length.unwrap_or(0)]).ok()?;
        let path = head.first()?.split(' ').nth(1)?;
        seen.lock().unwrap().insert(path.to_owned());
        let (status, body) = match path.split('/').nth(1)? {
            "200" => ("200 OK", "{\"status\":\"UP\"}\n"),
            "403" => (
                "403 Forbidden",
                "{\"kind\":\"Status\",\"status\":\"Failure\",\"reason\":\"Forbidden\"}\n",
            ),
            _ => ("500 Internal Server Error", "internal error\n"),
        };
        let sent = if head[0].starts_with("HEAD") { "" } else { body };
        let reply = format!(
            "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{sent}",
            body.len()
        );
        stream.write_all(reply.as_bytes()).ok()
    }

    /// Whether the script exits 0; `None` if it hangs or never makes its request.
    fn passes(&self, probe: &Probe, shell: &[&str], status: u16) -> Option<bool> {
        let scratch = Scratch::new();
        let path = format!("/{status}/{}", scratch.path().file_name().unwrap().to_str().unwrap());
        let script = probe.script.replace("@URL", &format!("http://127.0.0.1:{}{path}", self.port));
        let exit = program("timeout")
            .args(["-s", "KILL", "10"])
            .args(shell)
            .args([probe.flags, &script])
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .envs([("HOME", scratch.path()), ("TMPDIR", scratch.path())])
            .current_dir(scratch.path())
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status()
            .unwrap();
        let code = exit.code().filter(|&code| code != 137)?;
        self.seen.lock().unwrap().contains(&path).then_some(code == 0)
    }

    /// Whether the probe passes on errors; `None` if it fails on 200, the shells or errors disagree,
    /// or that verdict is not wanted.
    fn is_blind(&self, probe: &Probe, is_wanted: impl Fn(bool) -> bool) -> Option<bool> {
        let shells: &[&[&str]] = if probe.shell == "bash" {
            &[&["bash"]]
        } else {
            &[&["dash"], &["busybox", "ash"], &["bash", "--posix"]]
        };
        let mut verdicts = shells
            .iter()
            .flat_map(|shell| [403, 500].map(|status| (shell, status)))
            .map(|(shell, status)| self.passes(probe, shell, status));
        let first = verdicts.next()?.filter(|&verdict| is_wanted(verdict))?;
        let is_sound = shells.iter().all(|shell| self.passes(probe, shell, 200) == Some(true));
        (is_sound && verdicts.all(|verdict| verdict == Some(first))).then_some(first)
    }
}

fn pod(index: usize, probe: &Probe) -> String {
    // The kubelet turns `$$` into `$`.
    let script = probe.script.replace("@URL", "http://localhost:8080/health").replace("$$", "$$$$");
    let then_call = format!(r#""$0" "$1" "$2" && curl {NEXT_URL}"#);
    let command = json!(["sh", "-c", then_call, probe.shell, probe.flags, script]);
    let probe =
        json!({"timeoutSeconds": 30, "exec": {"command": [probe.shell, probe.flags, script]}});
    let container = json!({"name": "app", "readinessProbe": probe, "command": command});
    format!(
        "{}\n",
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": index.to_string()}, "spec": {"containers": [container]}})
    )
}

#[test]
#[ignore = "needs bash, dash, busybox, curl, wget and jq"]
fn agrees_with_real_shells() {
    ["bash", "dash", "busybox", "curl", "wget", "jq", "awk"]
        .into_iter()
        .for_each(|name| drop(program(name)));
    let setting = |name| std::env::var(name).ok();
    let mut rng = Rng::with_seed(setting("PROBITY_SEED").map_or(1, |seed| seed.parse().unwrap()));
    let count: usize = setting("PROBITY_CASES").map_or(600, |count| count.parse().unwrap());
    let (shapes, required, server) = (shapes(), setting("PROBITY_SHAPES"), Server::start());

    // Half of the cases must be reported, and half must not.
    let mut cases: Vec<(Probe, bool)> = Vec::new();
    for attempt in 0.. {
        assert!(attempt < count * 100, "too few scripts could be labelled");
        let is_wanted = |verdict| {
            cases.iter().filter(|(_, other)| *other == verdict).count() < count.div_ceil(2)
        };
        if let Some(probe) = draw(&mut rng, &shapes, required.as_deref())
            && let Some(is_blind) = server.is_blind(&probe, is_wanted)
        {
            cases.push((probe, is_blind));
        }
        if cases.len() == count {
            break;
        }
    }

    let run = check(
        &cases.iter().enumerate().map(|(index, (probe, _))| pod(index, probe)).collect::<String>(),
        &[],
    );
    let pods_with = |rules: &[&str], text: &str| -> HashSet<usize> {
        let findings = rules.iter().flat_map(|rule| run.findings_of(rule));
        let telling =
            findings.filter(|finding| finding["message"].as_str().unwrap().contains(text));
        telling
            .map(|finding| finding["object"]["name"].as_str().unwrap().parse().unwrap())
            .collect()
    };
    let reported = pods_with(&["probe-ignores-error", "probe-cannot-fail"], "");
    let passing = pods_with(&["curl-without-fail"], NEXT_URL);
    let stuck: Vec<_> = (0..count)
        .filter(|index| !passing.contains(index))
        .map(|index| &cases[index].0.script)
        .collect();
    let mut wrong: Vec<_> = cases
        .iter()
        .enumerate()
        .filter(|(index, (_, is_blind))| reported.contains(index) != *is_blind)
        .map(|(_, case)| case)
        .collect();
    wrong.sort_by_key(|(probe, _)| probe.script.len());
    for (probe, is_blind) in &wrong {
        println!(
            "## {}: {} {}\n{}",
            if *is_blind { "missed" } else { "false alarm" },
            probe.shell,
            probe.flags,
            probe.script.trim()
        );
    }
    let false_alarms = wrong.iter().filter(|(_, is_blind)| !is_blind).count();
    println!("{} of {count} agree, with {false_alarms} false alarms", count - wrong.len());
    assert_eq!(false_alarms, 0);
    assert!(
        stuck.is_empty(),
        "{} never seem to pass, such as:\n{}",
        stuck.len(),
        stuck.iter().min_by_key(|script| script.len()).unwrap()
    );
    assert!((count - wrong.len()) as f64 >= REQUIRED_SHARE * count as f64);
}
