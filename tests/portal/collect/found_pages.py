"""Pages that a search may bring, written for the tests: those of each theme, and those of none."""

OTHERS = {
    "concert": """<h1>Spring Concert 2027</h1><p>The city orchestra plays Brahms and Sibelius.
        <p>Date: 17 April 2027, 19:00<p>Venue: Bridgewater Hall, Manchester
        <p>Tickets: £25. Call the box office for group rates.<p>Contact: office@hall.example""",
    "tax": """<h1>Self assessment: filing your return</h1><p>Submission deadline: 31 January 2027
        <p>If you file on paper, allow ten days for the post.<h2>Eligibility</h2><p>Anyone with untaxed income.
        <h2>Contact</h2><p>Call our helpline.""",
    "rates": """<h1>Property tax notice</h1><p>Due date: 1 March 2027<p>Amount: $1,250<p>Late payment is fined.""",
    "job": """<h1>Warehouse manager</h1><p>Location: Leeds, UK<p>Closing date: 12 February 2027
        <p>Start date: 1 April 2027<h2>Requirements</h2><p>Three years in logistics. A great opportunity.
        <h2>How to apply</h2><p>Send your application and CV by the deadline.""",
    "race": """<h1>Harbour Marathon 2027</h1><p>Date: 9 May 2027<p>Location: Hamburg, Germany
        <p>Registration deadline: 1 April 2027<h2>Sponsors</h2><p>Harbour Bank""",
    "演奏会": """<h1>第42回 定期演奏会</h1><p>日時：2027年4月17日（土）14時開演<p>会場：金沢市文化ホール
        <p>主催：金沢市民管弦楽団<p>申込締切：2027年4月10日<p>団員も募集しています。""",
    "申告": """<h1>市民税・県民税の申告のお知らせ</h1><p>提出期限：2027年3月15日<p>場所：松本市役所
        <h2>対象者</h2><p>市内に住所のある方<h2>提出書類</h2><p>申告書<h2>問い合わせ先</h2><p>市民税課""",
    "求人": """<h1>事務職員の募集</h1><h2>募集要項</h2><p>応募締切：2027年2月12日（必着）<p>勤務地：仙台市
        <p>募集人数：2名<h2>応募資格</h2><p>高卒以上<h2>選考方法</h2><p>書類と面接<p>結果通知：2027年3月1日""",
    "写真": """<h1>第8回 さくら写真コンテスト 作品募集</h1><p>応募締切：2027年4月30日<p>結果発表：2027年5月20日
        <p>主催：弘前観光協会<h2>応募方法</h2><p>郵送してください。""",
}
OF_THEME = {
    "cfp": {
        "papers": """<h1>GeoVis 2027</h1><p>14-16 October 2027, Kobe, Japan<h2>Important dates</h2>
            <p>Paper submission: 5 March 2027<p>Notification: 2 May 2027<p>Camera-ready: 1 June 2027""",
        "abstracts": """<h1>Annual Meeting of the Society for Sleep Medicine</h1><h2>Call for abstracts</h2>
            <p>Abstracts are due by 9 April 2027. The meeting will be held in Lyon on 3-5 September 2027.""",
        "issue": """<h1>Special issue: Rivers in History</h1><p>Call for papers<p>Deadline: 30 June 2027""",
        "研究会": """<h1>第12回 地形研究会</h1><p>日時：2027年6月20日<p>会場：金沢市<p>発表申込締切：2027年4月8日""",
        "大会": """<h1>日本民俗音楽学会 第40回大会</h1><p>研究発表を募集します。<p>申込締切：2027年7月31日""",
    },
    "grants": {
        "proposals": """<h1>Ocean Futures Fund</h1><p>Call for proposals. We give grants for marine research.
            <p>Deadline: 5 March 2027<p>Amount: up to €50,000""",
        "fellowship": """<h1>Hartley Fellowships 2027</h1><p>Application deadline: 9 April 2027
            <p>Maximum award: £80,000<p>Funding period: two years""",
        "助成": """<h1>2027年度 山川財団 研究助成</h1><p>応募締切：2027年5月31日<p>助成金額：1件200万円""",
        "公募": """<h1>若手研究者支援プログラムの公募</h1><p>公募期間：2027年2月1日～3月15日<p>研究費：年500万円""",
    },
}
