import { expect, it } from "vitest";
import { holdsCredential } from "../src/common/credentials.ts";

const letters = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6";

it.each([
  `Deploy token is ghp_${"a".repeat(36)}`,
  `ghp\u200b_${letters}`,
  `ghp\\_${letters}`,
  `部署用的是sk-proj-${letters}`,
  `AKIA${letters.toUpperCase().slice(0, 16)}`,
  `-----BEGIN OPENSSH ${"PRIVATE"} KEY-----`,
  `Authorization: Bearer ${letters}`,
  `eyJ${letters}.eyJ${letters}.${letters}`,
  "postgres://ada:hunter2@db.example/app",
  "My password is hunter2",
  "The wifi password for the office is Tr0ub4dor&3.",
  "Password: correcthorse",
  'The passphrase is "horse staple"',
  `API_KEY=${letters}`,
  "Bank PIN is 4821",
  "邮箱密码是abc12345",
  "密码：Ｚｘ９ｋ２０２４",
  "家里的WiFi密码：abcd1234",
  "门禁密码abc123",
  "pwd: hunter22",
  "银行卡号 6205 5000 0000 0000 004",
  "Card 4242 4242 4242 4242",
  "SSN is 078-05-1120",
])("finds the credential in %j", (text) => expect(holdsCredential(text)).toBe(true));

it.each([
  "Keeps the password in 1Password",
  "The password is stored in the vault",
  "Password is required",
  "Changes passwords every 90 days",
  "Changed the password 2024-03-01",
  "API key is in $OPENAI_API_KEY",
  "token: process.env.GITHUB_TOKEN",
  "The token budget is 2000",
  "Uses sk-learn-compatible-estimators-everywhere",
  "Her secret is cardamom",
  "Likes to pin 100 tabs",
  "Last commit was 3f786850e387550fdab836ed7e6dc881de23001b",
  "Order 4242 4242 4242 4241",
  "https://example.com:8080/a@b",
  "经常忘记密码",
  "喜欢用密码管理器 KeePassXC",
  "Runs pwd before each deploy",
])("finds none in %j", (text) => expect(holdsCredential(text)).toBe(false));
