# The presets. They reach a workflow only as part of its input, so editing this file never
# changes a run that has started. An explicit option beats the profile, which beats the preset.

default: standard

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
    # In a broad plan, a sub-task that has the evidence to fill its part does not search again.
    chase_gaps: false
    # A report's opening is written from the evidence, beside the sections and not after them.
    opening_last: false
  standard:
    max_concurrent_agents: 4
    max_subtasks: 5
    min_iterations: 2
    max_iterations: 5
    quality_threshold: 80
    min_gain: 5
    report_words: 1200
    enable_verification: true
    report_mode: true
  deep:
    max_concurrent_agents: 5
    max_subtasks: 8
    min_iterations: 2
    max_iterations: 8
    quality_threshold: 85
    min_gain: 5
    report_words: 2500
    enable_verification: true
    report_mode: true
  academic:
    max_concurrent_agents: 6
    max_subtasks: 8
    min_iterations: 2
    max_iterations: 8
    quality_threshold: 85
    min_gain: 5
    report_words: 3000
    enable_verification: true
    report_mode: true
    search_type: academic
    style: academic
