# Model-written. Every language has the same keys and placeholders.
en:
  comma: ", "
  named: "{name}: {text}"
  aside: "{name} ({text})"
  more: "and {count:,} more"
  row_heading: Name
  counts: "Rows: {rows:,}. Cells with a value: {filled:,} of {cells:,}. Supported by their sources: {supported:,} of {filled:,}."
  no_rows: No rows were found, so there is no table.
  no_rows_yet: The table has no rows.
  table_unfinished: "This table is incomplete: {state}. Rows finished: {ended:,} of {rows:,}."
  state_queued: the run has not started
  state_running: the run has not ended
  state_paused: the run is paused
  state_failed: the run failed
  state_cancelled: the run was cancelled
  state_timeout: the run timed out
  table_failed: "This table is incomplete. Research failed for: {subjects}."
  table_budget: The budget ran out, so this table is incomplete.
  table_finished_early: The research was ended early, so this table may be incomplete.
  table_degraded: The language model stayed unavailable, so some cells were filled in by rules alone.
  table_extractive: "No language model was used: each value was taken from its quote by rules."
  workings: Calculations
  doubts: Values that are not supported
  empties: Empty cells
  all_columns: All columns
  empty_not_found: not found in the sources
  empty_not_applicable: does not apply
  empty_unquoted: no quote backed the value that was offered
  empty_budget: the budget ran out
  empty_finished_early: the research was ended early
  empty_failed: research failed
  empty_unfinished: not researched yet
  hint_table: Select a cell to see what it rests on, or a heading to sort by it.
  sheet_table: Table
  sheet_incomplete: Table (incomplete)
  sheet_evidence: Evidence
  sheet_about: About
  head_column: Column
  head_value: Value
  head_unit: Unit
  head_verdict: Verdict
  head_quote: Quote
  head_page: Page
  head_source: Source
  head_address: Address
  head_working: Working
  head_reason: Reason
  head_against: Quotes against it
  key_unconfirmed: "A value in this style is unconfirmed: no quote was found to back it."
  key_contradicted: A value in this style is contradicted by the sources.
  key_disputed: A value in this style is supported by one source, and another disagrees.
zh:
  comma: "、"
  named: "{name}：{text}"
  aside: "{name}（{text}）"
  more: "另有 {count:,} 项"
  row_heading: 名称
  counts: "共 {rows:,} 行。{cells:,} 个单元格中 {filled:,} 个有值，其中 {supported:,} 个得到来源支持。"
  no_rows: 未找到任何行，因此没有生成表格。
  no_rows_yet: 表格中没有任何行。
  table_unfinished: "本表不完整：{state}。{rows:,} 行中已完成 {ended:,} 行。"
  state_queued: 研究尚未开始
  state_running: 研究尚未结束
  state_paused: 研究已暂停
  state_failed: 研究失败
  state_cancelled: 研究已取消
  state_timeout: 研究已超时
  table_failed: "本表不完整，以下各行的调研失败：{subjects}。"
  table_budget: 预算已用尽，本表不完整。
  table_finished_early: 调研已提前结束，本表可能不完整。
  table_degraded: 语言模型持续不可用，部分单元格仅按规则填写。
  table_extractive: 未使用语言模型：各单元格的值均按规则取自原文。
  workings: 计算过程
  doubts: 未得到支持的值
  empties: 空白单元格
  all_columns: 所有列
  empty_not_found: 来源中未找到
  empty_not_applicable: 不适用
  empty_unquoted: 给出的值没有原文依据
  empty_budget: 预算已用尽
  empty_finished_early: 调研已提前结束
  empty_failed: 调研失败
  empty_unfinished: 尚未调研
  hint_table: 点击单元格可查看其依据，点击表头可排序。
  sheet_table: 表格
  sheet_incomplete: 表格（不完整）
  sheet_evidence: 证据
  sheet_about: 说明
  head_column: 列
  head_value: 值
  head_unit: 单位
  head_verdict: 核查结论
  head_quote: 原文
  head_page: 页码
  head_source: 来源
  head_address: 地址
  head_working: 计算过程
  head_reason: 原因
  head_against: 相矛盾的原文
  key_unconfirmed: 此样式的值未经证实：未找到能支持它的原文。
  key_contradicted: 此样式的值与来源矛盾。
  key_disputed: 此样式的值有来源支持，但另有来源说法不同。
