from saykey.desktop.system import system


async def test_under_systemd_an_editor_is_started_outside_the_service(tmp_path, monkeypatch):
    for name in ("systemd-run", "xdg-open"):
        (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@" >>{tmp_path}/calls\n')
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("INVOCATION_ID", raising=False)
    await system.open_file(tmp_path / "config.toml")
    monkeypatch.setenv("INVOCATION_ID", "1")
    await system.open_file(tmp_path / "config.toml")
    plain, detached = (tmp_path / "calls").read_text().splitlines()
    assert plain == f"xdg-open {tmp_path}/config.toml"
    assert detached.startswith("systemd-run --user") and detached.endswith(plain)
