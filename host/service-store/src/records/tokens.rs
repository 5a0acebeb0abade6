//! Tokens. Only their hashes are stored.

use super::{Records, Result};

record! {
    Token in "tokens" {
        id: String,
        hash: Vec<u8>,
        /// Empty for an operator.
        tenant: String,
        label: String,
        /// A bit for each right.
        rights: i64,
        created: i64,
        expires: i64,
        revoked: bool,
        /// A JSON list of the rights that it has on some stacks alone. Empty if it has its rights on all.
        scopes: String,
        /// Whom a sign-in gave it to.
        subject: String,
    }
}

impl Records<'_> {
    pub fn add_token(&mut self, token: &Token) -> Result<()> {
        token.insert(self, "")
    }

    pub fn token(&mut self, id: &str) -> Result<Option<Token>> {
        self.one(&Token::select("WHERE id = ?1"), params![id])
    }

    pub fn token_by_hash(&mut self, hash: &[u8]) -> Result<Option<Token>> {
        self.one(&Token::select("WHERE hash = ?1"), params![hash])
    }

    /// An empty `tenant` lists every tenant's tokens, and the operators'.
    pub fn tokens(&mut self, tenant: &str, after: &str, limit: i64) -> Result<Vec<Token>> {
        let sql = Token::select("WHERE (?1 = '' OR tenant = ?1) AND id > ?2 ORDER BY id LIMIT ?3");
        self.all(&sql, params![tenant, after, limit])
    }

    /// The operators' tokens that are neither revoked nor expired.
    pub fn valid_operator_tokens(&mut self, now: i64) -> Result<Vec<Token>> {
        self.all(&Token::select("WHERE tenant = '' AND revoked = 0 AND expires > ?1"), params![now])
    }

    /// Returns how many tokens were valid.
    pub fn revoke_all_tokens(&mut self, now: i64) -> Result<u64> {
        self.0.execute("UPDATE tokens SET revoked = 1 WHERE revoked = 0 AND expires > ?1", params![now])
    }

    /// Removes the tokens of a tenant's sign-ins that expired before a time.
    pub fn expire_sign_ins(&mut self, tenant: &str, before: i64) -> Result<()> {
        self.run("DELETE FROM tokens WHERE tenant = ?1 AND subject <> '' AND expires < ?2", params![tenant, before])
    }

    pub fn revoke_token(&mut self, id: &str) -> Result<()> {
        self.run("UPDATE tokens SET revoked = 1 WHERE id = ?1", params![id])
    }
}
