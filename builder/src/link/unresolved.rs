//! A missing symbol is a build error here, rather than a failure when the module loads.

use std::collections::HashMap;

use super::SourceOwners;
use super::call_graph::reachable;
use super::rewrites::entries::NAMESAKE;
use crate::llvm::{Module, Value, space};
use crate::{Error, Result};

/// What the CUDA driver defines in every module.
const SYSTEM_CALLS: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];

/// Who uses each static that a GPU cannot have, by its name. This is noted before the optimiser
/// runs, since a load that it moves loses its line.
pub struct StaticUsers(HashMap<String, String>);

impl StaticUsers {
    pub fn note(module: &Module, owners: &SourceOwners) -> Self {
        let doubtful =
            module.variables().into_iter().filter(|v| v.is_declaration() || v.is_thread_local());
        Self(doubtful.map(|variable| (variable.name(), describe_user(variable, owners))).collect())
    }
}

pub fn check(module: &Module, owners: &SourceOwners, statics: &StaticUsers) -> Result<()> {
    let user_of = |symbol: Value| {
        statics.0.get(&symbol.name()).cloned().unwrap_or_else(|| describe_user(symbol, owners))
    };
    if let Some(variable) = module.variables().into_iter().find(|v| v.is_thread_local()) {
        let what = format!("the thread-local `{}`", variable.rust_name());
        return Err(Error::Unsupported { user: user_of(variable), what });
    }
    let is_supplied = |symbol: &Value| match symbol.is_function() {
        true => symbol.is_intrinsic() || SYSTEM_CALLS.contains(&&*symbol.name()),
        // Dynamic shared memory.
        false => symbol.ty().space() == Some(space::SHARED),
    };
    let mut symbols = module.symbols().into_iter();
    match symbols.find(|symbol| symbol.is_declaration() && symbol.is_used() && !is_supplied(symbol))
    {
        None => Ok(()),
        Some(symbol) => Err(match symbol.name().split_once(NAMESAKE) {
            Some((name, _)) => {
                Error::KernelHidesSymbol { name: name.into(), user: user_of(symbol) }
            }
            None => Error::Unresolved { symbol: symbol.rust_name(), user: user_of(symbol) },
        }),
    }
}

/// The function that uses `value`, with the user's line if there is one.
pub fn describe_user(value: Value, owners: &SourceOwners) -> String {
    let Some(&user) = value.users().first() else { return "a kernel".to_owned() };
    if user.opcode().is_some() {
        describe_instruction(user, owners)
    } else if user.is_variable() {
        format!("the static `{}`", user.rust_name())
    } else {
        describe_user(user, owners)
    }
}

/// The user's function and line that lead to `instruction`, however deep in a library it is.
pub fn describe_instruction(instruction: Value, owners: &SourceOwners) -> String {
    let outwards = reachable(instruction, |call| call.function().calls());
    let users_line = |&call: &Value| Some((call, owners.users_line(call.location()?)?));
    let Some((call, at)) = outwards.iter().find_map(users_line) else {
        return format!("`{}`", instruction.function().rust_name());
    };
    let outer = call.function().rust_name();
    let place = format!("at {}:{},", at.file().path().display(), at.line());
    match call.source_function(at).filter(|inner| !outer.ends_with(inner)) {
        Some(inner) => format!("`{inner}` in `{outer}`, {place}"),
        None => format!("`{outer}`, {place}"),
    }
}
