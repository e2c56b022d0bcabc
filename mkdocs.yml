# tools/manual.sh builds and checks the site.
site_name: wiretwin
site_description: Predicts and measures how fast data moves through a NIC to a GPU
use_directory_urls: false # So that the pages open from disk.

theme:
  name: material
  font: false # Web fonts need a network.
  features: [navigation.sections, navigation.top]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: teal
      toggle: {icon: material/weather-night, name: Dark}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: teal
      toggle: {icon: material/weather-sunny, name: Light}
extra_css: [site.css]

markdown_extensions:
  - footnotes
  - md_in_html
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

nav:
  - Start:
      - What it is: index.md
      - quick-start.md
      - installing.md
  - Tutorials:
      - tutorials/predict-before-buying.md
      - tutorials/size-a-digitiser.md
      - tutorials/another-spark.md
      - tutorials/validate-a-spark.md
      - tutorials/fit-your-machine.md
      - tutorials/find-a-fault.md
  - Recipes:
      - recipes/regression-gate.md
      - recipes/pandas.md
  - Performance:
      - performance/dgx-spark.md
      - performance/igx-orin.md
      - performance/ndv4.md
      - accuracy.md
      - tested-on.md
      - benchmarks.md
  - Predict:
      - model.md
      - Explaining: explaining.md
      - fabrics.md
      - traffic.md
      - collectives.md
      - llm.md
      - calibrating.md
  - Measure:
      - measuring.md
      - gpu.md
      - fleets.md
      - importing.md
  - Judge and publish:
      - diagnosing.md
      - doctor.md
      - rules.md
      - campaigns.md
      - reporting.md
  - Look up:
      - commands.md
      - metrics.md
      - Settings and columns: reference.md
      - Files and limits: files.md
      - compatibility.md
  - Develop:
      - development.md
      - extending.md
      - api.md
