from tests.support import audiences as who

NAMES = {
    who.ANYONE: "join",
    who.WORKERS: "consent questions",
    who.RESEARCHERS: """setup new_link link approvals invite revoke people spreadsheet person erase
        payments payout codes round_terms collection_terms round_links collection_links
        round_onelink collection_onelink round_approvals collection_approvals round_invite
        collection_invite round_workers collection_workers round_oneworker collection_oneworker
        round_decision collection_decision round_erase collection_erase round_pay collection_pay
        round_payouts collection_payouts round_onepayout collection_onepayout round_payoutfile
        collection_payoutfile round_codes collection_codes lines round_paylines collection_paylines
        round_clashes collection_clashes""",
}
