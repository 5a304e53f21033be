use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// An identity provider has something that EKS refuses.
    ///
    /// Its issuer is an HTTPS URL with no query, it has a client id, and no prefix holds `system:`.
    /// A cluster has one at most.
    ///
    /// ```yaml
    /// identityProviders:
    ///   staff: {issuerUrl: login.example.com, clientId: kubernetes}
    /// ```
    ///
    /// Copy the `iss` claim of one of its tokens.
    ///
    /// ```yaml
    /// identityProviders:
    ///   staff: {issuerUrl: "https://login.example.com", clientId: kubernetes}
    /// ```
    Error "identity-provider",
    check: check,
    example_fails_at: "identityProviders.staff.issuerUrl",
    fires: [
        "identityProviders.b: {issuerUrl: 'https://b.example', clientId: b}, \
         identityProviders.a: {issuerUrl: 'https://a.example', clientId: a}",
        "identityProviders.a: {issuerUrl: 'http://a.example', clientId: b}" => ".issuerUrl",
        "identityProviders.a: {issuerUrl: 'https://a.example', clientId: ''}" => ".clientId",
        "identityProviders.a: {issuerUrl: 'https://a.example', clientId: b, groupsPrefix: 'system:'}"
            => ".groupsPrefix",
        "identityProviders.a: {issuerUrl: 'https://a.example', clientId: b, requiredClaims: {c: ''}}"
            => ".requiredClaims.c",
    ],
    passes: [
        "identityProviders.a: {issuerUrl: 'https://a.example/b/', clientId: c, usernamePrefix: '-'}",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    for extra in subject.plan.identity_providers.iter().skip(1) {
        let cause = "a cluster has one identity provider at most";
        found.reject(extra.path.clone(), cause, "keep one, and let it federate the others");
    }
    for provider in &subject.plan.identity_providers {
        let (path, url) = (&provider.path, &provider.issuer_url);
        if !url.starts_with("https://") || text::host(url).is_none() || url.contains(['?', '#']) {
            let fix = "start it with `https://`, and give it no query or fragment";
            found.add(path.join("issuerUrl"), format!("`{url}` cannot be an issuer's URL"), fix);
        }
        if provider.client_id.is_empty() {
            found.add(path.join("clientId"), "this is empty", "give the audience of its tokens");
        }
        let prefixes = [
            ("usernamePrefix", &provider.username_prefix),
            ("groupsPrefix", &provider.groups_prefix),
        ];
        for (key, prefix) in prefixes {
            if prefix.as_ref().is_some_and(|prefix| prefix.contains("system:")) {
                found.add(
                    path.join(key),
                    "a prefix may not hold `system:`",
                    "use one like `oidc:`",
                );
            }
        }
        for (claim, value) in &provider.required_claims {
            let fits = |text: &str, limit| (1..=limit).contains(&text.chars().count());
            if !fits(claim, 63) || !fits(value, 253) {
                let cause = "a claim has from 1 to 63 characters, and its value from 1 to 253";
                found.add(path.join("requiredClaims").key(claim), cause, "change or remove it");
            }
        }
    }
}
