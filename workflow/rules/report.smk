# What people read.


rule tables:
    input:
        rules.score.output,
    output:
        directory(f"{RESULTS}/tables"),
        f"{RESULTS}/summary.txt",
    log:
        f"{RESULTS}/logs/tables.log",
    params:
        job=plan.command("tables"),
        code=plan.code("tables"),
    shell:
        "{params.job:q} > {log:q} 2>&1"


rule figures:
    input:
        rules.score.output,
    output:
        directory(f"{RESULTS}/figures/{{problem}}"),
    log:
        f"{RESULTS}/logs/figures/{{problem}}.log",
    params:
        job=plan.command("figures"),
        code=plan.code("figures"),
    shell:
        "{params.job:q} {wildcards.problem:q} > {log:q} 2>&1"
