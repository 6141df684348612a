import re

ADA = {"email": "ada@example.com", "password": "correct horse battery"}


def test_sign_ins_links_passwords_and_limits_survive_a_copy_to_postgres(site, mailbox, postgres_url):
    server = site.serve(smtp_url=mailbox.url)
    server.post("users", email=ADA["email"], name="Ada", role="mentor")

    def auth(path, **body):
        return server.api.post(f"/api/auth/{path}", json=body)

    def link(number):
        return re.search(
            r"token=(\S+)", mailbox.wait_for(number)[number - 1].get_body("plain").get_content()
        )[1]

    auth("password-reset", email=ADA["email"])
    bearer = auth("password-reset/confirm", token=link(1), password=ADA["password"]).json()["token"]
    for _ in range(4):
        auth("magic-link", email=ADA["email"])
    unspent = link(5)
    assert server.stop() == 0

    site.run("copy-database", postgres_url)
    server = site.serve(database_url=postgres_url)
    assert server.api.get("/api/me", headers={"Authorization": f"Bearer {bearer}"}).json()["name"] == "Ada"
    assert auth("sign-in", **ADA).status_code == auth("magic-link/confirm", token=unspent).status_code == 200
    assert auth("magic-link", email=ADA["email"]).status_code == 429
