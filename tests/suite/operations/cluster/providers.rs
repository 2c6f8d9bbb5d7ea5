//! The cluster's types, and their providers.

use xcl::{Context, Decision, Entity, Lookup, Presence, Provider, ProviderError, Ref, Sensitive};

use super::{Cluster, Fault};

#[derive(Debug, Clone, Entity)]
pub struct Server {
    #[xcl(label)]
    name: String,
    #[xcl(optional)]
    host: String,
    password: Sensitive<String>,
}

#[derive(Debug, Clone, Entity)]
pub struct Database {
    #[xcl(label)]
    label: String,
    server: Ref<Server>,
    /// Its name on the server, if that is not its label.
    #[xcl(replace)]
    called: Option<String>,
    #[xcl(optional)]
    pub owner: String,
    #[xcl(optional, replace)]
    pub zone: String,
    #[xcl(optional)]
    tags: Vec<String>,
    token: Option<Sensitive<String>>,
    #[xcl(computed)]
    pub id: Option<String>,
}

impl Database {
    fn name(&self) -> String {
        self.called.clone().unwrap_or_else(|| self.label.clone())
    }
}

#[derive(Debug, Clone, Entity)]
pub struct Grant {
    #[xcl(label)]
    name: String,
    #[xcl(replace)]
    database: Ref<Database>,
}

/// It is updated whenever something that it depends on is.
#[derive(Debug, Clone, Entity)]
pub struct Monitor {
    #[xcl(label)]
    name: String,
    copy: Option<Database>,
}

#[derive(Debug, Clone, Entity)]
pub struct Roster {
    #[xcl(label)]
    name: String,
    #[xcl(optional)]
    filter: String,
    database: Option<Ref<Database>>,
    #[xcl(computed)]
    tenants: Vec<String>,
}

impl Cluster {
    /// Logs a call, and gives the fault that is to come after its work.
    async fn begin(&self, method: &str, cx: &Context) -> Result<Option<Fault>, ProviderError> {
        let call = format!("{method} {}", cx.address());
        self.facts().calls.push(call.clone());
        let fault = self.facts().faults.remove(&call);
        match fault {
            Some(Fault::Refuse) => return Err("refused".into()),
            Some(Fault::Panic) => panic!("on purpose"),
            Some(Fault::Hang) => self.hang().await,
            Some(Fault::Cut) => self.cut(),
            Some(Fault::Yield) => {
                cx.cancellation().cancelled().await;
                return Err("gave up".into());
            }
            _ => {}
        }
        Ok(fault)
    }

    async fn end(&self, fault: Option<Fault>) -> Result<(), ProviderError> {
        match fault {
            Some(Fault::HangAfterwards | Fault::HangAfterClaim) => self.hang().await,
            Some(Fault::CutAfterClaim) => self.cut(),
            Some(Fault::Cut) | None => {}
            Some(_) => return Err("failed halfway".into()),
        }
        Ok(())
    }

    fn cut(&self) {
        let cut = self.facts().cut.clone();
        cut.into_iter().for_each(|cut| cut());
    }

    async fn hang(&self) {
        self.facts().hanging.cancel();
        std::future::pending().await
    }

    async fn connect(&self, method: &str, cx: &Context, database: &Database) -> Result<Option<Fault>, ProviderError> {
        let fault = self.begin(method, cx).await?;
        let password = cx.resolve(&database.server)?.password.reveal();
        if *password == self.facts().password {
            Ok(fault)
        } else {
            Err(format!("{password} is the wrong password").into())
        }
    }
}

impl Provider for Cluster {
    type Entity = Database;

    async fn create(&self, cx: &Context, database: &mut Database) -> Result<(), ProviderError> {
        let fault = self.connect("create", cx, database).await?;
        if self.has(&database.name()) {
            return Err("it exists already".into());
        }
        self.make_by_hand(&database.name(), &database.owner);
        self.facts().made += 1;
        if fault != Some(Fault::FailAfterwards) {
            database.id = Some(format!("id{}", self.facts().made));
        }
        if matches!(fault, Some(Fault::FailAfterwards | Fault::HangAfterClaim | Fault::Cut | Fault::CutAfterClaim)) {
            cx.claim(database).await?;
        }
        self.end(fault).await
    }

    async fn read(&self, cx: &Context, database: &mut Database) -> Result<Presence, ProviderError> {
        self.connect("read", cx, database).await?;
        let Some(owner) = self.facts().owners.get(&database.name()).cloned() else { return Ok(Presence::Gone) };
        database.owner = owner;
        Ok(Presence::Found)
    }

    async fn update(&self, cx: &Context, _: &Database, new: &mut Database) -> Result<(), ProviderError> {
        let fault = self.connect("update", cx, new).await?;
        self.make_by_hand(&new.name(), &new.owner);
        self.end(fault).await
    }

    async fn destroy(&self, cx: &Context, database: &Database) -> Result<(), ProviderError> {
        let fault = self.connect("destroy", cx, database).await?;
        self.facts().owners.remove(&database.name());
        self.facts().destroyed_ids.push(database.id.clone());
        self.end(fault).await
    }
}

pub struct Grants(pub Cluster);

impl Grants {
    async fn call(&self, method: &str, cx: &Context, grant: &Grant) -> Result<(), ProviderError> {
        let fault = self.0.begin(method, cx).await?;
        cx.resolve(&cx.resolve(&grant.database)?.server)?;
        self.0.end(fault).await
    }
}

impl Provider for Grants {
    type Entity = Grant;

    async fn create(&self, cx: &Context, grant: &mut Grant) -> Result<(), ProviderError> {
        self.call("create", cx, grant).await
    }

    async fn update(&self, cx: &Context, _: &Grant, new: &mut Grant) -> Result<(), ProviderError> {
        self.call("update", cx, new).await
    }

    async fn destroy(&self, cx: &Context, grant: &Grant) -> Result<(), ProviderError> {
        self.call("destroy", cx, grant).await
    }
}

pub struct Monitors(pub Cluster);

impl Provider for Monitors {
    type Entity = Monitor;

    async fn create(&self, _: &Context, _: &mut Monitor) -> Result<(), ProviderError> {
        Ok(())
    }

    async fn changed(&self, cx: &Context, _: &Monitor) -> Result<Decision, ProviderError> {
        if self.0.facts().faults.contains_key(&format!("changed {}", cx.address())) {
            self.0.begin("changed", cx).await?;
        }
        Ok(if cx.changed_dependencies().len() + cx.changes().len() > 0 { Decision::Update } else { Decision::NoChange })
    }

    async fn update(&self, cx: &Context, _: &Monitor, _: &mut Monitor) -> Result<(), ProviderError> {
        self.0.begin("update", cx).await?;
        let news = cx.changed_dependencies().map(|(address, action)| format!("told {action:?} {address}"));
        self.0.facts().calls.extend(news);
        Ok(())
    }

    async fn destroy(&self, _: &Context, _: &Monitor) -> Result<(), ProviderError> {
        Ok(())
    }
}

impl Lookup for Cluster {
    type Entity = Roster;

    async fn read(&self, cx: &Context, roster: &mut Roster) -> Result<(), ProviderError> {
        self.begin("look up", cx).await?;
        roster.tenants = self.facts().tenants.iter().map(|tenant| format!("{}{tenant}", roster.filter)).collect();
        Ok(())
    }
}
