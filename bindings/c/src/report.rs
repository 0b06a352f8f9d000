//! What a reload or a restore kept, as C has it.

use std::mem::MaybeUninit;
use std::sync::Arc;

use bt_vm::{Report, Run};

use crate::value::bt_string;

/// One run of an action.
#[repr(C)]
pub struct bt_run {
    /// The agent's key.
    pub key: u64,
    /// The action's name.
    pub action: bt_string,
    /// The `run` of its calls before.
    pub previous_id: u64,
    /// The `run` of its calls from now on.
    pub id: u64,
}

/// Some runs.
#[repr(C)]
pub struct bt_runs {
    pub items: *const bt_run,
    pub count: usize,
}

/// Some names.
#[repr(C)]
pub struct bt_names {
    pub items: *const bt_string,
    pub count: usize,
}

/// What came through a reload or a restore. Later versions may add members at the end.
#[repr(C)]
pub struct bt_report {
    /// How many agents moved to another program.
    pub moved: usize,
    /// The actions that will be ticked or halted without a new start.
    pub running: bt_runs,
    /// The actions that were halted because the new program has no place for them.
    pub halted: bt_runs,
    /// The variables that kept their values.
    pub kept_variables: bt_names,
    /// Those that did not, for some agent at least.
    pub lost_variables: bt_names,
    /// The slots whose agents were halted and dropped.
    pub emptied_slots: bt_names,
    /// The used limits, cooling cooldowns, cursors, kept raises and `lasting var`s whose state was
    /// lost, for some agent at least. Each is a text for people, such as `limit(1) { gift() } in greet`.
    pub lost_state: bt_names,
}

/// A report, followed by all that it points into.
#[repr(C)]
struct Backed {
    report: bt_report,
    runs: [Vec<bt_run>; 2],
    names: [Vec<bt_string>; 4],
    original: Report,
}

/// Hands a report to a caller who wants it.
pub fn give(original: Report, out: Option<&mut MaybeUninit<*mut bt_report>>) {
    let Some(out) = out else { return };
    let run = |run: &Run| bt_run {
        key: run.key,
        action: (&*run.action).into(),
        previous_id: run.previous_id.to_bits(),
        id: run.id.to_bits(),
    };
    let name = |name: &Arc<str>| bt_string::from(&**name);
    let runs: [Vec<bt_run>; 2] =
        [&original.running, &original.halted].map(|runs| runs.iter().map(run).collect());
    let names: [Vec<bt_string>; 4] = [
        &original.kept_variables,
        &original.lost_variables,
        &original.emptied_slots,
        &original.lost_state,
    ]
    .map(|names| names.iter().map(name).collect());

    let [running, halted] =
        runs.each_ref().map(|runs| bt_runs { items: runs.as_ptr(), count: runs.len() });
    let [kept_variables, lost_variables, emptied_slots, lost_state] =
        names.each_ref().map(|names| bt_names { items: names.as_ptr(), count: names.len() });
    let moved = original.moved;
    let report = bt_report {
        moved,
        running,
        halted,
        kept_variables,
        lost_variables,
        emptied_slots,
        lost_state,
    };
    out.write(Box::into_raw(Box::new(Backed { report, runs, names, original })).cast());
}

/// Frees a report, unless it is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_report_free(report: *mut bt_report) {
    if !report.is_null() {
        // SAFETY: every report is the first member of a `Backed` that `give` has boxed.
        drop(unsafe { Box::from_raw(report.cast::<Backed>()) });
    }
}
