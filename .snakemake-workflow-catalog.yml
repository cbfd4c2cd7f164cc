usage:
  software-stack-deployment:
    conda: false
    apptainer: true
    apptainer+conda: false
  report: true
