# The reasons that the rules, the quote check and the local entailment model give.
other_figure:
  en: "The source has {theirs}, not {ours}."
  zh: "来源中是{theirs}，而不是{ours}。"
missing_figure:
  en: "The source does not give {ours}."
  zh: "来源中没有{ours}。"
misplaced_figure:
  en: "The source gives {ours} for something else, or for another period."
  zh: "来源中的{ours}指的是其他事项或其他期间。"
missing_name:
  en: "The source does not say this of {named}."
  zh: "来源没有对{named}作此陈述。"
other_name:
  en: "The source has “{theirs}”, not “{ours}”."
  zh: "来源中是“{theirs}”，而不是“{ours}”。"
names_reversed:
  en: "The source has these names the other way round."
  zh: "这些名称在来源中的位置正好相反。"
claim_denies:
  en: "The claim denies what the source says."
  zh: "这句话否定了来源的说法。"
source_denies:
  en: "The source denies what the claim says."
  zh: "来源否定了这句话的说法。"
opposite:
  en: "The source says the opposite."
  zh: "来源的说法与此相反。"
nothing:
  en: "There is nothing to compare."
  zh: "没有可供比对的内容。"
too_little:
  en: "The source says too little of this."
  zh: "来源中与此相关的内容太少。"
same_words:
  en: "The source says it in the same words."
  zh: "来源中有相同的表述。"
overlap:
  en: "The source has {share:.0%} of its wording, and its figures and names."
  zh: "来源包含这句话{share:.0%}的用词，以及其中的数字和名称。"
foreign_figures:
  en: "The source, in another language, has its figures. Its words were not compared."
  zh: "来源使用另一种语言，其中有这些数字；文字未作比对。"
foreign:
  en: "The source is in another language, which needs a model."
  zh: "来源使用另一种语言，需要模型才能核对。"
not_current:
  en: "Its source is marked “{status}”, and so does not show what holds today."
  zh: "其来源标有“{status}”，不能说明现在的情况。"
no_quote:
  en: "The judge's quote is not in the source, or is about something else."
  zh: "核查所引的文字不在来源中，或与此无关。"
entailed:
  en: "The model finds that it follows from the source."
  zh: "模型认为这句话可由来源推出。"
not_entailed:
  en: "The model does not find that it follows from the source."
  zh: "模型未发现这句话可由来源推出。"
refuted:
  en: "The model finds that the source says otherwise."
  zh: "模型认为来源的说法与此不同。"
