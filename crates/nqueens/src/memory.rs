//! How much memory this process can get.

use std::path::Path;

/// Whether it can take so many more bytes without being refused, killed or swapped out.
pub(crate) fn has_room(bytes: u64) -> bool {
    // Reserving touches no page. It fails past `ulimit -v`, and where the system makes no promise that it can't keep.
    let mut probe = Vec::<u8>::new();
    let is_granted = usize::try_from(bytes).is_ok_and(|bytes| probe.try_reserve_exact(bytes).is_ok());
    std::hint::black_box(probe);
    is_granted && linux_limit(Path::new("/")).is_none_or(|limit| bytes <= limit)
}

/// The least of the free memory and the limits of the process's control groups, by which Slurm and containers kill.
fn linux_limit(root: &Path) -> Option<u64> {
    let read = |path: &Path| std::fs::read_to_string(root.join(path)).unwrap_or_default();
    let kilobytes = |line: &str| line.strip_prefix("MemAvailable:")?.split_whitespace().next()?.parse().ok();
    let free = read("proc/meminfo".as_ref()).lines().find_map(kilobytes).map(|free: u64| free << 10);
    let mut limits = Vec::from_iter(free);
    for line in read("proc/self/cgroup".as_ref()).lines() {
        let (mount, file, group) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => ("sys/fs/cgroup", "memory.max", group),
            [_, "memory", group] => ("sys/fs/cgroup/memory", "memory.limit_in_bytes", group),
            _ => continue,
        };
        let limit = |group: &Path| read(&Path::new(mount).join(group).join(file)).trim().parse::<u64>().ok();
        limits.extend(Path::new(group.trim_start_matches('/')).ancestors().filter_map(limit));
    }
    limits.into_iter().min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_limit_counts() {
        let root = tempfile::tempdir().unwrap();
        let write = |path: &str, text: &str| {
            let path = root.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
            linux_limit(root.path())
        };
        assert_eq!(write("proc/self/cgroup", "4:memory:/old\n0::/slurm/job/step\n"), None);
        assert_eq!(write("proc/meminfo", "MemTotal: 9 kB\nMemAvailable:    8 kB\n"), Some(8192));
        assert_eq!(write("sys/fs/cgroup/slurm/job/step/memory.max", "max\n"), Some(8192));
        assert_eq!(write("sys/fs/cgroup/slurm/job/memory.max", "5000\n"), Some(5000));
        assert_eq!(write("sys/fs/cgroup/memory/old/memory.limit_in_bytes", "4000\n"), Some(4000));
        assert!(has_room(1 << 20) && !has_room(1 << 60));
    }
}
