site_name: connote
site_description: Word embeddings for social science and the humanities
exclude_docs: |
  *.py
  __pycache__/

theme:
  variant: classic
  font: false
  features: [navigation.sections, content.code.copy]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 4 }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_root_members_full_path: true  # so that a search finds Class.method
            show_source: false
            separate_signature: true
            members_order: source
            filters: ["!^_"]
            docstring_section_style: list
            docstring_options: { warnings: false, returns_multiple_items: false }
            extensions: [docs/show_examples.py]

validation:
  anchors: warn

nav:
  - index.md
  - Tutorial: tutorial.md
  - A worked paper: paper.md
  - Text:
      - corpora.md
      - files.md
      - Targets: targets.md
      - Other languages: languages.md
      - large-corpora.md
  - Groups:
      - Regression: regression.md
      - The word or the language: own-difference.md
      - Readings: readings.md
      - Scan and senses: scan.md
      - Inference: inference.md
  - Time:
      - time.md
      - Retraining: retraining.md
  - Vectors:
      - Training: training.md
      - The transform: transform.md
      - Transformers: transformers.md
      - Exploring: vectors.md
  - Scores:
      - Axes: axes.md
      - Scaling documents: scaling.md
      - Regressing scores: scores.md
  - Checking:
      - robustness.md
      - Validation: validation.md
      - The Turing test: turing.md
  - Output:
      - Tables: tables.md
      - Figures: figures.md
      - The report: report.md
  - Reference:
      - commands.md
      - api.md
      - formats.md
      - coming-from-r.md
      - Calling from R: from-r.md
      - architecture.md
  - Benchmarks:
      - Every feature: benchmarks.md
      - Calibration: benchmarks/calibration.md
      - Regression: benchmarks/regression.md
      - Transformers: benchmarks/transformers.md
      - Training: benchmarks/training.md
      - Text: benchmarks/text.md
      - Files: benchmarks/files.md
      - Vectors: benchmarks/vectors.md
      - Time: benchmarks/time.md
      - Validation: benchmarks/validation.md
      - A billion tokens: benchmarks/scale.md
