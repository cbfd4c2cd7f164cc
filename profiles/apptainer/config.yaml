# Every job that computes runs in the image. Singularity works too.
# The workflow sets the isolation and the binds itself, so `--sdm apptainer` alone does the same.
software-deployment-method: [apptainer]
