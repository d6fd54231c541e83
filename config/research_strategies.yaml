# The presets. They reach a workflow only as part of its input, so editing this file never
# changes a run that has started. An explicit option beats the profile, which beats the preset.
# Your own presets go in the folder `presets` of your home: see `footnoted presets`.

default: standard

descriptions:
  quick: A short cited answer, unchecked.
  standard: A report whose claims are checked.
  deep: A long checked report, from more reading.
  academic: A long checked report from papers, with an abstract.

# What one sub-task may spend, by the complexity that the plan gave it.
effort:
  simple: {queries: 3, cycles: 1}
  medium: {queries: 5, cycles: 2}
  complex: {queries: 8, cycles: 3}

# Words of an answer without sections, when `report_mode` is off.
answer_words: 300

# How long each style runs, compared with the others. A preset's `report_words` are for its own
# style, which is analytical unless it names another. An answer without sections only shrinks.
style_length: {brief: 0.5, analytical: 1, academic: 1.25}

strategies:
  quick:
    max_concurrent_agents: 3
    max_subtasks: 5
    min_iterations: 1
    max_iterations: 1
    quality_threshold: 0
    min_gain: 5
    report_words: 1200
    enable_verification: false
    report_mode: false
    # There is no first search and no taking stock. In a broad plan, a researcher that has the
    # evidence to fill its part does not search again.
    chase_gaps: false
    # There is no outline and no edit. The opening is written beside the sections, not after them.
    opening_last: false
    # `Pipeline` in footnoted/models/request.py explains these numbers, and has the others.
    pipeline: {reading_tokens: 3000, reading_turns: 0, notes_per_turn: 8, words_per_call: 1}
  standard:
    max_concurrent_agents: 4
    max_subtasks: 5
    min_iterations: 1
    max_iterations: 5
    quality_threshold: 80
    min_gain: 5
    report_words: 1400
    enable_verification: true
    report_mode: true
  deep:
    max_concurrent_agents: 5
    max_subtasks: 8
    min_iterations: 1
    max_iterations: 8
    quality_threshold: 85
    min_gain: 5
    report_words: 4000
    enable_verification: true
    report_mode: true
    pipeline: {reading_tokens: 16000, follow_ups: 4}
  academic:
    max_concurrent_agents: 6
    max_subtasks: 8
    min_iterations: 1
    max_iterations: 8
    quality_threshold: 85
    min_gain: 5
    report_words: 4000
    enable_verification: true
    report_mode: true
    search_type: academic
    style: academic
    pipeline: {reading_tokens: 16000, follow_ups: 4}
