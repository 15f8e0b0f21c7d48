//! `govec profile`.

use govec::policy::Named;
use govec::profile::{Report, Site, VARIABLE};

use crate::commands::subject::{Experiment, Subject, Variant};
use crate::project::Project;
use crate::terminal::arguments::Count;
use crate::terminal::output::{Format, to_json};
use crate::terminal::output::{Outcome, despite};

#[derive(clap::Args)]
pub struct Arguments {
    /// The policy that the vectors grow by
    #[arg(long, visible_alias = "go", value_name = "NAME", default_value_t)]
    policy: Named,
    /// How many rows the text shows. JSON and CSV have all
    #[arg(long, value_name = "COUNT", default_value_t = Count(Report::TOP), allow_hyphen_values = true)]
    top: Count,
    /// The form of the report
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
    #[command(flatten)]
    subject: Subject,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let project = Project::find(&self.subject.options)?;
        let experiment = Experiment::new(&self.subject, &project)?;
        let (copy, summary) = experiment.swapped()?;
        let executable = experiment.build(&copy, Variant::Profiling)?;
        experiment.progress.step("Running");
        let run = experiment.runner().run(&executable, self.policy, Some(VARIABLE))?;

        let rows = csv::Reader::from_reader(run.report.as_deref().unwrap_or_default().as_bytes());
        let mut sites: Vec<Site> = rows.into_deserialize().collect::<Result<_, _>>()?;
        if sites.is_empty() {
            return Err(experiment.no_report(&run, &summary));
        }
        for site in sites.iter_mut().filter(|site| !site.file.is_empty()) {
            let (original, shown) = copy.mirror.to_original(site.file.as_ref());
            (site.source, site.file) = (Site::source_at(&original, site.line), shown);
            site.element_type = as_written(&site.element_type);
        }
        let report = Report::new(sites);
        let text = match self.format {
            Format::Table => report.to_text(self.top.0),
            Format::Csv => report.to_csv()?,
            Format::Json => to_json(&report)?,
        };
        despite(run.failure(&experiment.program.name), text)
    }
}

/// A type's name with each swapped vector in it called `Vec` again.
fn as_written(name: &str) -> String {
    let mut parts = name.split(", govec::policy::runtime::Runtime");
    let first = parts.next().unwrap_or_default().to_owned();
    let name =
        parts.fold(first, |name, rest| name + rest.find('>').map_or(rest, |end| &rest[end..]));
    name.replace("govec::vec::GoVec<", "Vec<")
}
