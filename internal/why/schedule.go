package why

import (
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// beforeFirstJob is the diagnosis for a RayCronJob that has no jobs.
func (q *inquiry) beforeFirstJob() *Diagnosis {
	o, text := q.object, q.spec.Cron.Schedule
	if zone := q.spec.Cron.TimeZone; zone != nil {
		text = "TZ=" + *zone + " " + text
	}
	// The parser panics on a time zone that no schedule follows.
	var schedule cron.Schedule
	err := fmt.Errorf("the schedule %q has no fields", text)
	if strings.Contains(text, " ") || strings.HasPrefix(text, "@") {
		schedule, err = cron.ParseStandard(text)
	}
	if err != nil {
		return diagnose(Blocked, invalid, "its schedule does not parse").at("spec.schedule").saw(o.String(), err.Error())
	}
	last := o.Created
	if o.cron.LastScheduleTime != nil {
		last = o.cron.LastScheduleTime.Time
	}
	// Without a time zone the schedule is in the operator's, which in a container is UTC.
	switch next := schedule.Next(last.UTC()); {
	case next.IsZero():
		return diagnose(Blocked, invalid, "its schedule never comes").at("spec.schedule").fix("name a day that exists")
	case q.Now.Sub(next) > controllerPatience:
		return diagnose(Unknown, notReconciled, "a job was due %s ago, and KubeRay has created none", q.age(next)).
			fix("check that the KubeRay operator runs with the feature gate RayCronJob, and read its log")
	default:
		return diagnose(Running, "", "its next job is due at %s", next.Format(time.RFC3339))
	}
}
