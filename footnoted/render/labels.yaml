# Model-written. Every language has the same keys and placeholders.
en:
  sources: Sources
  additional: Also relevant, not cited
  one_source: 1 source
  source_count: "{count} sources"
  claim_count: "{supported} of {total} claims supported"
  hint_checked: Select any claim to see what it rests on.
  hint_unchecked: Select a number to see the passage behind it.
  evidence: Evidence
  close: Close
  previous: Previous claim
  next: Next claim
  supported: supported
  disputed: sources disagree
  not_checked: not checked
  confidence: "confidence {percent}%"
  judge_rules: checked by rules
  judge_nli: checked by an entailment model
  judge_llm: checked by a language model
  supports: Supports it
  contradicts: Contradicts it
  closest: Closest wording
  passage: Passage
  no_quote: No passage was found that backs this claim.
  source_number: "Source {number}"
  show_passages: Passages
  page: "page {page}"
  ocr: read from a scan by OCR
  status: "status: {status}"
  version: "version {version}"
  undated: undated
  local_file: local file
  et_al: et al.
  credibility_high: "high credibility ({score:.2f})"
  credibility_medium: "medium credibility ({score:.2f})"
  credibility_low: "low credibility ({score:.2f})"
  excerpt_only: search excerpt only
  is_retracted: Retracted
  table: Table
  contents: Contents
  show_kinds: Show the kinds of sentence
  kind_calculation: calculation
  kind_absence: statement of absence
  kind_judgement: the writer’s judgement
  kind_background: background
  stands_calculation: calculation, recomputed
  stands_absence: searched for, and not found
  stands_judgement: the writer’s judgement
  stands_background: background
  about_judgement: This is the writer’s own view, not a statement by a source.
  about_background: This is a definition or an example. It is not from the sources.
  sought: "Sought: “{words}”. Sources searched: {count}."
  sought_warning: "Sources searched for a warning against it: {count}."
  origin_source: from source
  origin_question: from the question
  origin_report: from another calculation
  origin_step: "from another calculation, {equation}"
  origin_constant: a constant
  figure: Gives a figure
  premise: Premise
  warns: Warns against it
  answers: Answers it
  replaced: Replaced by a newer source
  current: In force
  notes: Notes
  note: "N{number}"
  made_with: "Researched with footnoted. Run {id}."
zh:
  sources: 来源
  additional: 其他相关来源（正文未引用）
  one_source: 1 个来源
  source_count: "{count} 个来源"
  claim_count: "{total} 条论断中 {supported} 条得到支持"
  hint_checked: 点击任一论断，即可查看其依据。
  hint_unchecked: 点击编号，即可查看其依据的原文。
  evidence: 证据
  close: 关闭
  previous: 上一条论断
  next: 下一条论断
  supported: 有来源支持
  disputed: 来源有分歧
  not_checked: 未经核查
  confidence: "置信度 {percent}%"
  judge_rules: 由规则核查
  judge_nli: 由蕴含模型核查
  judge_llm: 由语言模型核查
  supports: 支持
  contradicts: 相矛盾
  closest: 最相近的原文
  passage: 原文
  no_quote: 未找到能支持这条论断的原文。
  source_number: "来源 {number}"
  show_passages: 查看原文
  page: "第 {page} 页"
  ocr: 由扫描件识别（OCR）
  status: "状态：{status}"
  version: "版本 {version}"
  undated: 日期不详
  local_file: 本地文件
  et_al: 等
  credibility_high: "可信度高（{score:.2f}）"
  credibility_medium: "可信度中（{score:.2f}）"
  credibility_low: "可信度低（{score:.2f}）"
  excerpt_only: 仅有搜索摘要
  is_retracted: 已撤稿
  table: 表格
  contents: 目录
  show_kinds: 标出句子类型
  kind_calculation: 计算
  kind_absence: “未找到”的说法
  kind_judgement: 作者的判断
  kind_background: 背景说明
  stands_calculation: 计算，已重算核对
  stands_absence: 已检索，未找到
  stands_judgement: 作者的判断
  stands_background: 背景说明
  about_judgement: 这是作者自己的看法，并非来源的说法。
  about_background: 这是定义或举例，并非出自来源。
  sought: "已在 {count} 个来源中检索：“{words}”。"
  sought_warning: "已在 {count} 个来源中检索有无相反的警告。"
  origin_source: 出自来源
  origin_question: 出自提问
  origin_report: 出自另一项计算
  origin_step: "出自另一项计算：{equation}"
  origin_constant: 常数
  figure: 数字的出处
  premise: 前提
  warns: 相反的警告
  answers: 已有答案
  replaced: 已被新来源取代
  current: 现行
  notes: 注释
  note: "注{number}"
  made_with: "由 footnoted 调研生成，任务 {id}。"
