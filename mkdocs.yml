site_name: aschlab
theme: readthedocs
hooks: [scripts/site_pages.py]
validation: {anchors: warn, unrecognized_links: warn, omitted_files: warn}
not_in_nav: source/
nav:
  - Home: index.md
  - Start here:
      - first-study.md
      - first-game.md
      - first-people.md
      - cookbook.md
      - glossary.md
      - troubleshooting.md
  - Writing studies:
      - language.md
      - topologies.md
      - agents.md
      - actions.md
      - games.md
      - arena.md
      - autogen-and-people.md
      - files.md
      - replies.md
  - Running them:
      - running.md
      - people.md
      - models.md
      - embedded-models.md
      - studio-and-scripts.md
      - api.md
  - Results:
      - evaluators.md
      - statistics.md
      - results.md
      - replication.md
  - Bundled studies:
      - papers/cogmir.md
      - papers/debate.md
      - papers/turing.md
      - papers/avalon.md
      - papers/classics.md
      - capable-model.md
  - The project:
      - speed.md
      - architecture.md
      - contributing.md
      - changelog.md
