//! What a binding of the host's own making can do with a request.

use bt_vm::{Agent, Answer, Binding, Dispatch, Leaf, Program, Request, Status, Unbound, Value};

use crate::DT;

/// Its host is a function that serves every action and halt.
struct Own;

type Serve<'a> = dyn FnMut(&mut Request<'_>) + 'a;

impl Binding for Own {
    fn bind(&self, leaf: Leaf<'_>) -> Result<u32, Unbound> {
        ().bind(leaf)
    }
}

impl<'a> Dispatch<Serve<'a>> for Own {
    fn act(&self, serve: &mut Serve<'a>, request: &mut Request<'_>) -> Status {
        serve(request);
        Status::Running
    }

    fn halt(&self, serve: &mut Serve<'a>, request: &mut Request<'_>) {
        serve(request);
    }

    fn ask(&self, _: &mut Serve<'a>, _: &mut Request<'_>) -> bool {
        false
    }

    fn query(&self, _: &mut Serve<'a>, _: &mut Request<'_>) -> Answer {
        Answer::NONE
    }
}

fn agent(source: &str) -> Agent<Own> {
    Agent::new(&Program::new(&bt_compiler::compile_source(source).unwrap(), Own).unwrap(), 0)
}

fn values(agent: &Agent<Own>) -> Vec<Value> {
    agent.variables().map(|(_, value)| value).collect()
}

#[test]
fn arguments_stay_as_they_were_passed_whatever_is_stored() {
    let mut agent = agent(
        "var x = 1 var y = 2 action a(v: int, ref p: int, ref q: int, ref r: int) { var s = 3 }
         tree main { a(x, ref x, ref x, ref y) }",
    );
    let mut seen = [0; 5];
    agent.tick::<Serve<'_>>(
        &mut |request| {
            [(1, 10), (2, 20), (3, 30), (3, 31), (4, 40)]
                .into_iter()
                .for_each(|(index, value)| request.set(index, value).unwrap());
            seen = std::array::from_fn(|index| request.get(index));
        },
        DT,
    );
    assert_eq!((seen, values(&agent)), ([1, 1, 1, 2, 3], vec![Value::Int(20), Value::Int(31)]));
}

#[test]
fn a_halt_sees_its_scratch_state_and_zero_for_its_parameters() {
    let mut agent =
        agent("var x = 4 action a(v: int, w: int) { var s = 3 } tree main { a(x, x * 2) }");
    let mut seen: Vec<[i32; 3]> = Vec::new();
    let serve: &mut Serve<'_> =
        &mut |request| seen.push(std::array::from_fn(|index| request.get(index)));
    agent.tick(serve, DT);
    agent.halt(serve);
    assert_eq!(seen, [[4, 8, 3], [0, 0, 3]]);
}

#[test]
fn a_store_that_does_not_fit_is_refused_and_reaches_no_other_call() {
    let mut agent = agent(
        "var x = 1 var f: float? action a(ref r: int, v: int, ref o: float?) tree main { a(ref x, 2, ref f) }",
    );
    let mut errors = Vec::new();
    agent.tick::<Serve<'_>>(
        &mut |request| {
            let results = [
                request.set(0, 1.5_f32),
                request.set(1, 5),
                request.set(3, 5),
                request.set(usize::MAX, 5),
            ];
            errors.extend(results.map(|result| result.unwrap_err().to_string()));
            request.set(2, 0.5_f32).unwrap();
        },
        DT,
    );
    assert_eq!(
        errors[..3],
        [
            "argument 0 of `a` cannot hold that value",
            "argument 1 of `a` is not a `ref`",
            "argument 3 of `a` does not exist"
        ]
    );
    assert_eq!(values(&agent), [Value::Int(1), Value::Float(0.5)]);
}
