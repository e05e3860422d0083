//! GitHub's workflows cannot run here, so actionlint reads them.

use serde_json::{Value, json};

use crate::support::{code_blocks, program, repository, run, run_with_input};

#[test]
#[ignore = "needs tests/run"]
fn the_release_workflow_passes_actionlint() {
    run(program("actionlint").arg(repository(".github/workflows/release.yaml"))).success();
}

#[test]
#[ignore = "needs tests/run"]
fn the_manuals_steps_pass_actionlint() {
    let steps: Value =
        serde_saphyr::from_str(&code_blocks("docs/prevention.md", "yaml")[0]).unwrap();
    let job = json!({"runs-on": "ubuntu-24.04", "steps": steps});
    let workflow = json!({"on": "pull_request", "jobs": {"check": job}});
    run_with_input(program("actionlint").arg("-"), workflow.to_string()).success();
}
