# Model-written. Every language has the same keys and placeholders.
en:
  sources: Sources
  additional: Also relevant, not cited
  one_source: 1 source
  source_count: "{count} sources"
  claim_count: "{supported} of {total} claims supported"
  hint_checked: Select any claim to see the passage behind it.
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
  made_with: "Researched with footnoted. Run {id}."
zh:
  sources: 来源
  additional: 其他相关来源（正文未引用）
  one_source: 1 个来源
  source_count: "{count} 个来源"
  claim_count: "{total} 条论断中 {supported} 条得到支持"
  hint_checked: 点击任一论断，即可查看其依据的原文。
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
  made_with: "由 footnoted 调研生成，任务 {id}。"
