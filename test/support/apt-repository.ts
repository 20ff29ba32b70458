import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

/**
 * The files of a signed, flat apt repository, by name, with its key as `key.asc` and `key.gpg`. Each package
 * holds one shell script, `program`, under its own name, and may have a `postinst`.
 */
export function aptRepository(packages) {
  const folder = mkdtempSync(join(tmpdir(), 'holm-apt-'));
  const run = (program, args, input) =>
    execFileSync(program, args, {
      cwd: folder,
      env: { ...process.env, GNUPGHOME: folder },
      input,
      stdio: 'pipe',
    });
  const gpg = (args, input) => run('gpg', ['--batch', '--passphrase', '', ...args], input);
  try {
    const files = {};
    const entries = Object.entries(packages).map(([name, { program, postinst = '' }]) => {
      const control = `Package: ${name}\nVersion: 1\nArchitecture: all\nMaintainer: Test <test@localhost>\nDescription: Test\n`;
      const contents = {
        'DEBIAN/control': control,
        'DEBIAN/postinst': `#!/bin/sh -e\n${postinst}\n`,
        [`usr/bin/${name}`]: `#!/bin/sh\n${program}\n`,
      };
      for (const [path, text] of Object.entries(contents)) {
        mkdirSync(join(folder, name, path, '..'), { recursive: true, mode: 0o755 });
        writeFileSync(join(folder, name, path), text, { mode: 0o755 });
      }
      run('dpkg-deb', ['--root-owner-group', '--build', name]);
      const deb = readFileSync(join(folder, `${name}.deb`));
      files[`${name}.deb`] = deb;
      return `${control}Filename: ${name}.deb\nSize: ${deb.length}\nSHA256: ${sha256(deb)}\n`;
    });
    const index = entries.join('\n');
    const release = `Date: ${new Date().toUTCString()}\nSHA256:\n ${sha256(index)} ${index.length} Packages\n`;
    gpg(['--quick-generate-key', 'test@localhost', 'ed25519', 'sign', 'never']);
    return {
      ...files,
      Packages: index,
      InRelease: gpg(['--clearsign'], release),
      'key.asc': gpg(['--armor', '--export']),
      'key.gpg': gpg(['--export']),
    };
  } finally {
    run('gpgconf', ['--kill', 'gpg-agent']);
    rmSync(folder, { recursive: true, force: true });
  }
}
