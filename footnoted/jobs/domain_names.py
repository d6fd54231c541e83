"""Names that decide whether an entry in a list of domains means what a person takes it to mean."""

_COUNTRIES = """
ac ad ae af ag ai al am ao aq ar as at au aw ax az ba bb bd be bf bg bh bi bj bm bn bo br bs bt bv
bw by bz ca cc cd cf cg ch ci ck cl cm cn co cr cu cv cw cx cy cz de dj dk dm do dz ec ee eg er es
et eu fi fj fk fm fo fr ga gb gd ge gf gg gh gi gl gm gn gp gq gr gs gt gu gw gy hk hm hn hr ht hu
id ie il im in io iq ir is it je jm jo jp ke kg kh ki km kn kp kr kw ky kz la lb lc li lk lr ls lt
lu lv ly ma mc md me mg mh mk ml mm mn mo mp mq mr ms mt mu mv mw mx my mz na nc ne nf ng ni nl no
np nr nu nz om pa pe pf pg ph pk pl pm pn pr ps pt pw py qa re ro rs ru rw sa sb sc sd se sg sh si
sj sk sl sm sn so sr ss st su sv sx sy sz tc td tf tg th tj tk tl tm tn to tr tt tv tw tz ua ug uk
us uy uz va vc ve vg vi vn vu wf ws ye yt za zm zw
"""
_GENERAL = "com org net edu gov mil int info biz aero asia coop mobi museum app dev top xyz onion"
_PRIVATE = "localhost local localdomain lan corp internal intranet test example invalid"
# Any other single word is more likely a publisher's name, which would match no address.
ENDINGS = frozenset(f"{_COUNTRIES} {_GENERAL} {_PRIVATE}".split())

# On these sites, the path says whose page it is.
SHARED_SITES = (
    *("medium.com", "substack.com", "tumblr.com", "dev.to", "quora.com", "reddit.com"),
    *("github.com", "gitlab.com", "gitee.com", "huggingface.co", "sites.google.com"),
    *("x.com", "twitter.com", "bsky.app", "facebook.com", "instagram.com", "linkedin.com", "t.me"),
    *("youtube.com", "youtu.be", "tiktok.com", "bilibili.com", "douyin.com"),
    *("weibo.com", "zhihu.com", "weixin.qq.com", "csdn.net", "cnblogs.com", "jianshu.com"),
)
