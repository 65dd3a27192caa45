from tests.support import audiences as who

NAMES = {
    who.ANYONE: "schema",
    who.SIGNED_IN: "tokens revoke",
    who.READERS: "reference api_root",
    who.ADMINS: "accounts change_account",
}
