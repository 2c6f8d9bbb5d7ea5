//! What each call of an apply waits for, and what it does not.

use xcl::PlanOptions;

use super::machines::{Machines, Mishap, NEW_FIRST, vm};
use crate::support::assert_has;

fn image(number: u8) -> String {
    format!("image = {number}")
}

fn new_first(number: u8) -> String {
    format!("image = {number}\n{NEW_FIRST}")
}

fn user(of: &str) -> String {
    vm("user", &format!("peers = [{of}]"))
}

#[tokio::test]
async fn each_change_has_its_order() {
    let disk = |body: &str| format!("disk \"d\" {{\n{body}\n}}\n");
    let on_disk = |body: String| vm("a", &format!("{body}\npeers = [disk.d.id]"));
    let table = [
        // A replacement is not down while it waits for a deletion of its own type.
        (vm("old", "") + &vm("a", &image(1)), vm("a", &image(2)), "destroy old1, destroy a2, create a3"),
        (vm("a", "") + &user("vm.a.id"), user(""), "update user2, destroy a1"),
        (disk("") + &user("disk.d.id"), vm("b", "") + &user("vm.b.id"), "create b3, update user2, destroy d1"),
        // Here letting go would close a circle, since the create waits for the deletion.
        (vm("a", "") + &user("vm.a.id"), vm("b", "") + &user("vm.b.id"), "destroy a1, create b3, update user2"),
        (vm("a", NEW_FIRST) + &user("vm.a.id"), vm("b", "") + &user("vm.b.id"), "create b3, update user2, destroy a1"),
        (
            vm("a", &new_first(1)) + &user("vm.a.id"),
            vm("a", &new_first(2)) + &user("vm.a.id"),
            "create a3, update user2, destroy a1",
        ),
        (
            disk(&image(1)) + &on_disk(new_first(1)),
            disk(&image(2)) + &on_disk(new_first(2)),
            "create d3, create a4, destroy a2, destroy d1",
        ),
        (
            disk(&image(1)) + &on_disk(new_first(1)),
            disk(&image(2)) + &on_disk(new_first(1)),
            "create d3, update a2, destroy d1",
        ),
        (
            vm("a", &new_first(1)) + &vm("b", "image = vm.a.id"),
            vm("a", &new_first(2)) + &vm("b", "image = vm.a.id"),
            "destroy b2, create a3, create b4, destroy a1",
        ),
    ];
    for (before, after, calls) in table {
        let machines = Machines::applied(&before).await;
        machines.apply(&after).await.unwrap();
        assert_eq!(machines.calls(), calls);
        assert!(!machines.engine(&after).plan(".").await.unwrap().has_changes());
    }
}

#[tokio::test]
async fn a_replacement_does_not_wait_for_the_deletion_of_another_type() {
    let machines = Machines::applied(&(vm("a", &image(1)) + "disk \"slow\" {}")).await;
    machines.mishap("destroy disk.slow", Mishap::Hang);
    let engine = machines.engine(&vm("a", &image(2))).parallelism(2);
    let done = xcl::CancellationToken::new();
    let (signal, plan) = (done.clone(), engine.plan(".").await.unwrap());
    let engine = engine.on_event(move |event| {
        if (event.operation(), event.stage()) == (xcl::Operation::Create, xcl::Stage::Finished) {
            signal.cancel();
        }
    });
    machines.calls();
    assert!(done.run_until_cancelled(engine.apply(plan)).await.is_none());
    assert_eq!(machines.calls(), "destroy a1, create a3");
}

fn service(number: u8) -> String {
    vm("a", &new_first(number)) + &user("vm.a.id")
}

#[tokio::test]
async fn if_the_new_one_cannot_be_made_the_old_one_stays_as_it_was() {
    let table = [
        (Mishap::Refuse, ""),
        (Mishap::Hang, ""),
        (Mishap::FailAfterwards, "destroy a3"),
        (Mishap::HangAfterwards, "destroy a3"),
    ];
    for (mishap, cleaning) in table {
        let machines = Machines::applied(&service(1)).await;
        assert_has(machines.engine(&service(2)).plan(".").await.unwrap(), &["+/- vm.a (replace, the new one first"]);
        machines.mishap("create vm.a", mishap);
        assert!(machines.until_it_hangs(machines.apply(&service(2))).await.is_none_or(|result| result.is_err()));
        let config = machines.apply(&service(1)).await.unwrap();
        assert_eq!((machines.calls().as_str(), config.warnings().len()), (cleaning, usize::from(cleaning.is_empty())));
        assert_eq!(Vec::from_iter(machines.facts().running.clone()), ["a1", "user2"]);
        assert_eq!(machines.listed().await, ["vm.a", "vm.user"]);
    }
}

#[tokio::test]
async fn an_old_one_stays_in_state_until_it_is_destroyed() {
    let table = [("destroy vm.a", "destroy a1"), ("update vm.user", "update user2, destroy a1")];
    for (call, rest) in table {
        let machines = Machines::applied(&service(1)).await;
        machines.mishap(call, Mishap::Refuse);
        machines.apply(&service(2)).await.unwrap_err();
        assert_eq!(machines.listed().await, ["vm.a", "vm.a (old 1)", "vm.user"]);
        assert_has(machines.engine(&service(2)).plan(".").await.unwrap(), &["- vm.a (delete an old one"]);
        machines.apply(&service(2)).await.unwrap();
        assert_eq!(machines.calls(), rest);
    }
}

#[tokio::test]
async fn old_ones_pile_up_and_are_destroyed_or_forgotten_one_by_one() {
    let machines = Machines::applied(&service(1)).await;
    for number in [2, 3] {
        machines.mishap("update vm.user", Mishap::Refuse);
        machines.apply(&service(number)).await.unwrap_err();
    }
    assert_eq!(machines.listed().await, ["vm.a", "vm.a (old 1)", "vm.a (old 2)", "vm.user"]);
    machines.engine("").forget("vm.a (old 2)").await.unwrap();
    machines.calls();
    machines.engine("").destroy().await.unwrap();
    assert_eq!(machines.calls(), "destroy user2, destroy a4, destroy a1");
    assert_eq!(machines.listed().await, [""; 0]);
}

#[tokio::test]
async fn a_target_takes_in_only_the_output_that_it_reads_of_a_modules_instance() {
    let text = "module \"m\" {\n  source = \"m\"\n  for_each = [\"p\", \"q\"]\n}\n".to_owned()
        + &vm("user", "for_each = [\"p\", \"q\"]\npeers = [module.m[each.key].output.x]")
        + &vm("one", "peers = [module.m[\"q\"].output.y]");
    let table =
        [("vm.user[p]", ["module.m[\"p\"].vm.x", "vm.user[\"p\"]"]), ("vm.one", ["module.m[\"q\"].vm.y", "vm.one"])];
    for (target, made) in table {
        let machines = Machines::default();
        machines.apply_with(&text, PlanOptions::new().target(target)).await.unwrap();
        assert_eq!(machines.listed().await, made);
    }
}
